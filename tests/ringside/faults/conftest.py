import pytest

from tests.ringside.faults.league import outcome_in, write_league
from tests.support.stack import Running


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    return write_league(tmp_path_factory.mktemp("league"))


@pytest.fixture(scope="session")
def undisturbed(league):
    run = Running(league.with_name("data"), "run", league, "--slots", 3)
    try:
        assert run.process.wait(280) == 0, run.output
    finally:
        run.stop()
    return outcome_in(run.environment)
