import math
from itertools import repeat
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.false_verdicts import simulate
from games.interface import InputError
from orchestrator.stats import sprt
from orchestrator.stats.sprt import Bounds, Verdict

COUNTS = st.tuples(*[st.integers(0, 5) | st.integers(0, 10**6)] * 5)


@pytest.mark.parametrize(
    ("counts", "bounds", "expected"),
    [
        ((223, 9863, 21279, 10037, 246), Bounds(0.5, 2.5), -3.0744),
        ((871, 26175, 55983, 26678, 821), Bounds(0, 2), -4.9796),
    ],
)
def test_the_ratio_agrees_with_fastchess(counts, bounds, expected):
    assert sprt.llr(counts, bounds) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("bounds", [(-1500, -500), (5, 5), (10, 0), (0, math.nan), (0, math.inf)])
def test_bounds_that_make_no_test_are_refused(bounds):
    with pytest.raises(InputError, match="elo0 must be below elo1"):
        Bounds(*bounds)


@given(COUNTS, st.integers(-500, 499), st.integers(1, 1000))
def test_the_ratio_is_finite_and_is_mirrored_from_the_other_bots_side(counts, elo0, gap):
    elo1 = min(elo0 + gap, 500)

    ours, theirs = sprt.llr(counts, Bounds(elo0, elo1)), sprt.llr(counts[::-1], Bounds(-elo1, -elo0))

    assert math.isfinite(ours)
    assert ours == pytest.approx(-theirs, rel=1e-5, abs=1e-4)


@given(COUNTS)
def test_the_interval_is_finite_and_holds_the_estimate(counts):
    elo, (low, high) = sprt.estimate(counts)

    assert -sprt.MAX_ELO <= low <= round(elo, 2) <= high <= sprt.MAX_ELO


def test_with_many_games_the_interval_is_the_normal_one():
    counts = (1000, 0, 5000, 0, 4000)
    margin = 1.96 * math.sqrt((0.5 * 0.25 + 0.4 - 0.65**2) / 10_000)

    elo, interval = sprt.estimate(counts, z=1.96)

    assert sprt.score_at(elo) == pytest.approx(0.65)
    assert [sprt.score_at(end) for end in interval] == pytest.approx([0.65 - margin, 0.65 + margin], abs=1e-4)


@pytest.mark.parametrize(
    ("points", "words"),
    [(2, "a is stronger than b: at least +"), (1, "a is not stronger than b: +0 Elo"), (0, "It is weaker.")],
)
def test_pairs_that_all_end_alike_soon_give_a_verdict(points, words):
    evidence = sprt.weigh(repeat(points), Bounds())

    assert 30 < evidence.games < 60
    assert words in sprt.in_words(evidence, "a", "b")


@pytest.mark.parametrize(("elo", "wrong"), [(0, Verdict.STRONGER), (50, Verdict.NOT_STRONGER)])
def test_false_verdicts_are_at_or_under_five_in_a_hundred(elo, wrong):
    random, tests = Random(elo), 600

    rate = fmean(simulate(random, elo, 0.2, 0.4, Bounds()).verdict == wrong for _ in range(tests))

    # Far fewer would mean a test that wastes games, or a simulation that cannot go wrong.
    assert 0.02 < rate <= 0.05 + 1.96 * math.sqrt(0.05 * 0.95 / tests)


@pytest.mark.parametrize("elo", [0, 25, 50])
def test_the_interval_at_a_stop_covers_the_truth_95_times_in_a_hundred(elo):
    random = Random(elo)
    tests = 300

    intervals = [sprt.estimate(simulate(random, elo, 0.2, 0.4, Bounds()).counts)[1] for _ in range(tests)]

    assert fmean(low <= elo <= high for low, high in intervals) >= 0.95 - 1.96 * math.sqrt(0.05 * 0.95 / tests)
