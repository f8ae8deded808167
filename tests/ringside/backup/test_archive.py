import io
import tarfile

import pytest

from games.interface import InputError
from orchestrator.infra import storage
from ringside.backup import archive
from tests.factories import make_user
from tests.support.stack import environment_for, python_in, ringside


@pytest.fixture
def backup(transactional_db, settings, tmp_path):
    """Of a site with one file and no rows. The test then has an empty file store."""
    settings.MEDIA_ROOT = tmp_path / "before"
    storage.save_blob(b"a bot's source")
    (tmp_path / "before/notes (copy).txt").write_text("Somebody's stray file")
    stream = io.BytesIO()
    archive.write(stream, compress=False)
    settings.MEDIA_ROOT = tmp_path / "after"
    return stream.getvalue()


def test_a_stray_file_in_the_store_does_not_spoil_the_backup(backup):
    with tarfile.open(fileobj=io.BytesIO(backup)) as tar:
        stored = [tar.extractfile(member).read() for member in tar if member.name.startswith("files/")]

    assert stored == [b"a bot's source"]


def test_a_backup_warns_of_files_that_the_store_has_lost(tmp_path):
    site = environment_for(tmp_path / "data")
    assert ringside(site, "manage", "migrate").returncode == 0
    python_in(
        site,
        """
        from orchestrator.models import GameBundle
        GameBundle.objects.create(slug="draughts", digest="0" * 64)
        """,
    )

    done = ringside(site, "backup", tmp_path / "backup.tar", text=True)

    assert done.returncode == 0
    assert "has lost 1 file, so the backup lacks:\n  the game draughts" in done.stderr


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
