import json
from pathlib import Path

import pytest

from tests.support.waiting import eventually

KNAPSACK = Path(__file__).parents[2] / "examples/knapsack"


@pytest.mark.heavy
def test_the_example_puzzle_ranks_its_bots_on_open_and_secret_maps(launch):
    run = launch("run", KNAPSACK / "course.toml", "--json")
    eventually(lambda: run.process.poll() is not None, what="the course's end")

    results = json.loads(run.stdout)
    greedy, starter = results["standings"]
    assert (results["stage"], results["matches"]) == ("Test set", 16)
    assert (greedy["bot"], greedy["faults"], starter["faults"]) == ("greedy", 0, 0)
    assert greedy["mean_score"] > starter["mean_score"] > 0
