"""What a release stored opens in every later one, and an earlier one refuses it by name.

A failure here means that a released migration or format was edited: add a new one instead.
"""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from games.interface import InputError
from ringside.config import data_folder
from tests.ringside.backup.keep_release import RELEASES, call_in
from tests.ringside.faults.league import outcome_in
from tests.support.stack import environment_for, python_in, ringside

BACKUPS = sorted(RELEASES.glob("*.tgz"))
USE = """
from django.apps import apps
from django.test import Client
from django.urls import reverse
from orchestrator import storage
from orchestrator.models import Match

for model in apps.get_models():
    list(model.objects.all())
match, visitor = Match.objects.filter(stage__number=1).first(), Client(HTTP_HOST="localhost")
paths = "/c/league/", reverse("match", args=[match.public_id]), reverse("replay", args=[match.public_id])
statuses = [visitor.get(path).status_code for path in paths]
print(json.dumps([*statuses, len(storage.load_logs(match.accepted.public_id))]))
"""


def unpack(backup, folder):
    """The data folder that the backup was made from."""
    with tarfile.open(backup) as tar:
        for member in tar:
            path = folder / member.name.replace("database", "ringside")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(tar.extractfile(member).read())
    return environment_for(folder)


def still_says(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and still_says(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_says, now, then))
    return now == then


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda backup: backup.stem)
def test_the_backup_and_the_data_folder_of_each_release_still_open(backup, tmp_path):
    then = json.loads(backup.with_suffix(".json").read_text())
    contents = then.pop("contents", None)
    site = environment_for(tmp_path / "restored", RINGSIDE_RUNTIMES=str(tmp_path / "no-runtimes"))

    restored = ringside(site, "restore", backup, text=True)
    printed = ringside(unpack(backup, tmp_path / "kept"), "results", "league", "--json", text=True)

    assert (restored.stderr, printed.stderr) == ("", "")
    assert still_says(outcome_in(site), then)
    assert still_says(json.loads(printed.stdout), then["results"])
    assert python_in(site, USE) == [200, 200, 200, 2]
    if contents:  # The backup of 0.1.0 holds only the league.
        now = call_in(site, "contents", "contents")
        assert [part for part, held in contents.items() if not still_says(now[part], held)] == []
        assert call_in(site, "contents", "broken_pages") == {}


def test_a_database_from_a_newer_release_is_refused_and_left_alone(tmp_path):
    site, database = unpack(BACKUPS[-1], tmp_path), tmp_path / "ringside.sqlite3"
    with closing(sqlite3.connect(database)) as opened, opened:
        opened.execute("INSERT INTO django_migrations VALUES (NULL, 'orchestrator', '9999_later', '2100-01-01')")

    for command in (["results", "league"], ["backup", tmp_path / "site.tar"], ["coordinator"]):
        refused = ringside(site, *command, text=True, timeout=120)

        assert refused.returncode == 2
        assert "comes from a newer Ringside (it has the migration 9999_later)" in refused.stderr
    assert not (tmp_path / "site.tar").exists()


def test_a_data_folder_says_its_format_and_a_newer_one_is_refused(tmp_path):
    marker = data_folder.create(tmp_path) / "ringside-format"
    assert marker.read_text() == f"{data_folder.FORMAT}\n"

    marker.write_text(f"{data_folder.FORMAT + 1}\n")
    with pytest.raises(InputError, match="comes from a newer Ringside"):
        data_folder.create(tmp_path)

    marker.write_bytes(b"\xff")
    with pytest.raises(InputError, match="should hold the number"):
        data_folder.create(tmp_path)
