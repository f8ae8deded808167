import pytest

from tests.ringside.faults.league import MATCHES, outcome_in
from tests.support.stack import environment_for, python_in, ringside

EVERYTHING = """
import hashlib
from django.apps import apps
from orchestrator import storage

files = {name: hashlib.sha256(storage.load(name)).hexdigest() for name in storage.names()}
models = apps.get_models(include_auto_created=True)
rows = {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}
print(json.dumps([files, rows], default=str))
"""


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
