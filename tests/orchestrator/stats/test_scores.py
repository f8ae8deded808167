import pytest
from scipy.stats import binomtest

from orchestrator.stats.scores import Record, total


def test_a_draw_is_worth_half_a_win():
    assert total([Record(2, 1, 0), Record(0, 1, 4)]).score == 3 / 8


def test_there_is_no_score_before_the_first_game():
    assert (Record().score, Record().interval) == (None, None)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (0, 9), (31, 9), (2500, 470)])
def test_the_interval_is_wilsons(wins, losses):
    expected = binomtest(wins, wins + losses).proportion_ci(method="wilson")

    assert Record(wins, 0, losses).interval == pytest.approx(tuple(expected), abs=1e-6)
