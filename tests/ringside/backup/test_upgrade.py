"""A tournament that one release began is finished by this one.

midway/0.1.0.tgz holds the league of `write_league(folder, rounds=8)`, and the data folder of a real 0.1.0 that got
SIGKILL while it played that on three slots. The JSON beside it is the `outcome_in` of an undisturbed run of 0.1.0.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.ringside.backup.test_releases import still_says
from tests.ringside.faults.league import outcome_in

KEPT = Path(__file__).with_name("midway") / "0.1.0.tgz"


@pytest.mark.heavy
def test_a_learning_tournament_killed_under_an_old_release_ends_as_if_undisturbed(launch, tmp_path):
    with tarfile.open(KEPT) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(tar.extractfile(member).read())
    with closing(sqlite3.connect(tmp_path / "data/ringside.sqlite3")) as database:
        assert {"done", "running"} <= {state for [state] in database.execute("SELECT state FROM orchestrator_match")}

    run = launch("run", tmp_path / "league.toml", "--slots", 2)

    assert run.process.wait(280) == 0
    assert "Resuming League" in run.output
    assert still_says(outcome_in(run.environment), json.loads(KEPT.with_suffix(".json").read_text()))
