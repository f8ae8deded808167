from dataclasses import astuple

import pytest

from orchestrator.stats.melee import measures, problem_index

A, B, C, D = range(4)
ONE_WAY = {(A, B): 60, (A, C): 45, (A, D): 90, (B, C): 70, (B, D): 60, (C, D): 50}
SHARES = ONE_WAY | {(b, a): 100 - share for (a, b), share in ONE_WAY.items()}


@pytest.mark.parametrize(
    ("bot", "aps_pwin_anpp_vote"),
    [
        (A, (65.00, 66.67, 66.67, 66.67)),
        (B, (56.67, 66.67, 63.89, 33.33)),
        (C, (45.00, 33.33, 33.33, 33.33)),
        (D, (33.33, 0, 17.78, 0)),
    ],
)
def test_the_measures_are_literumbles(bot, aps_pwin_anpp_vote):
    assert astuple(measures(SHARES)[bot]) == pytest.approx(aps_pwin_anpp_vote, abs=0.005)


def test_a_tied_vote_is_split():
    result = measures({(A, C): 70, (C, A): 30, (B, C): 70, (C, B): 30})

    assert (result[A].vote, result[B].vote) == (50, 50)


def test_a_problem_opponent_is_one_that_the_neighbours_do_better_against():
    assert problem_index(SHARES, [A, B, C, D], A) == {C: 45 - 70, D: 90 - 60}


@pytest.mark.parametrize(("bots", "reach"), [(4, 1), (5, 2), (16, 2), (17, 3), (100, 5)])
def test_the_neighbourhood_grows_with_the_root_of_the_field(bots, reach):
    last = bots - 1
    shares = {(bot, last): float(bot) for bot in range(last)}

    assert problem_index(shares, range(bots), 0) == {last: -(1 + reach) / 2}
