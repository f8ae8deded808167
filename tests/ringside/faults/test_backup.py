import io
import subprocess
import tarfile

import pytest

from games.interface import InputError
from orchestrator import storage
from ringside.backup import archive
from tests.factories import make_user
from tests.ringside.faults.league import MATCHES, outcome_in
from tests.support.stack import RINGSIDE, environment_for, python_in

EVERYTHING = """
import hashlib
from django.apps import apps
from orchestrator import storage

files = {name: hashlib.sha256(storage.load(name)).hexdigest() for name in storage.names()}
models = apps.get_models(include_auto_created=True)
rows = {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}
print(json.dumps([files, rows], default=str))
"""


def ringside(environment, *arguments, **options):
    return subprocess.run([*RINGSIDE, *map(str, arguments)], env=environment, capture_output=True, **options)


@pytest.mark.timeout(900)
def test_a_running_site_moves_to_postgresql_and_s3_plays_on_and_comes_back_whole(
    launch, league, undisturbed, postgresql_url, s3, tmp_path
):
    first = launch("run", league, "--slots", 1)
    first.has_played(4)
    saved = first.command("backup", tmp_path / "site.tar.gz")
    assert saved.returncode == 0, saved.stderr
    assert "in use by another Ringside" in first.command("restore", tmp_path / "site.tar.gz").stderr
    first.stop()

    hosted = {"DATABASE_URL": postgresql_url, **s3}
    restored = ringside(environment_for(tmp_path / "second", **hosted), "restore", tmp_path / "site.tar.gz")
    assert restored.returncode == 0, restored.stderr
    second = launch("run", league, "--slots", 3, data=tmp_path / "second", **hosted)
    assert 4 <= second.count("match", state="done") < MATCHES
    assert second.process.wait(280) == 0
    assert outcome_in(second.environment) == undisturbed
    assert not (tmp_path / "second/files").exists()

    third = environment_for(tmp_path / "third")
    piped = ringside(third, "restore", "-", input=ringside(second.environment, "backup", "-").stdout)
    assert piped.returncode == 0, piped.stderr
    files, rows = python_in(third, EVERYTHING)
    assert sum(name.startswith("replays/") for name in files) >= MATCHES
    assert [files, rows] == python_in(second.environment, EVERYTHING)


@pytest.fixture
def backup(transactional_db, settings, tmp_path):
    """Of a site with one file and no rows. The test then has an empty file store."""
    settings.MEDIA_ROOT = tmp_path / "before"
    storage.save_blob(b"a bot's source")
    stream = io.BytesIO()
    archive.write(stream, compress=False)
    settings.MEDIA_ROOT = tmp_path / "after"
    return stream.getvalue()


def escaping(backup):
    changed = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(backup)) as source, tarfile.open(fileobj=changed, mode="w") as tar:
        for member in source:
            content = source.extractfile(member)
            member.name = member.name.replace("files/", "files/../")
            tar.addfile(member, content)
    return changed.getvalue()


def test_a_damaged_backup_is_refused_and_nothing_is_stored(backup, tmp_path):
    cut_between_files = backup[: backup.rindex(b"checksum")]
    for damaged in (
        b"",
        b"text",
        backup[:5000],
        cut_between_files,
        backup.replace(b"bot's", b"BOT'S"),
        escaping(backup),
    ):
        with pytest.raises(InputError, match=r"site\.tar is not a whole Ringside backup"):
            archive.restore(io.BytesIO(damaged), "site.tar")

    assert [path.name for path in tmp_path.iterdir()] == ["before"]


def test_a_backup_from_a_newer_release_is_refused(backup):
    with pytest.raises(InputError, match="newer Ringside"):
        archive.restore(io.BytesIO(backup.replace(b'"format": 1', b'"format": 2')), "site.tar")


def test_a_site_in_use_is_never_replaced(backup):
    make_user()

    with pytest.raises(InputError, match="already has accounts"):
        archive.restore(io.BytesIO(backup), "site.tar")


def test_a_folder_without_a_site_is_not_backed_up(tmp_path):
    refused = ringside(environment_for(tmp_path / "typo"), "backup", tmp_path / "site.tar", text=True)

    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "There is no site in" in refused.stderr
