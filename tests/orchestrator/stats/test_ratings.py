from itertools import combinations

import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.stats.ratings import AVERAGE, ELO_PER_LOGIT, PRIOR_ELO, fit
from orchestrator.stats.scores import Record


def both_ways(results):
    mirrored = {(b, a): Record(r.losses, r.draws, r.wins) for (a, b), r in results.items()}
    return results | mirrored


def simulate(random, elos, games):
    results = {}
    for a, b in combinations(range(len(elos)), 2):
        wins = int(random.binomial(games, 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))))
        results[a, b] = Record(wins, 0, games - wins)
    return both_ways(results)


def test_the_fit_agrees_with_choix():
    random = np.random.default_rng(1)
    records = simulate(random, random.normal(0, 250, 8), games=12)
    games = [pair for pair, record in records.items() for _ in range(record.wins)]

    expected = choix.opt_pairwise(8, games, alpha=(ELO_PER_LOGIT / PRIOR_ELO) ** 2 / 2, tol=1e-10)

    ratings = fit(records)
    assert [ratings[bot].elo for bot in range(8)] == pytest.approx(AVERAGE + ELO_PER_LOGIT * expected, abs=0.01)


def test_the_intervals_hold_the_true_rating_95_times_in_100():
    random = np.random.default_rng(2)
    covered = []
    for _ in range(250):
        elos = random.normal(0, 200, 8)
        truth = AVERAGE + elos - elos.mean()
        covered += [rating.low <= truth[bot] <= rating.high for bot, rating in fit(simulate(random, elos, 10)).items()]

    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_a_draw_counts_as_half_a_win():
    assert fit(both_ways({(1, 2): Record(3, 4, 1)})) == fit(both_ways({(1, 2): Record(5, 0, 3)}))


def test_a_bot_without_games_has_no_rating():
    assert fit({}) == {}
    assert set(fit(both_ways({(1, 2): Record(1, 0, 0), (1, 3): Record()}))) == {1, 2}


counts = st.sampled_from([0, 0, 1, 7, 1_000_000])
pairs = st.sampled_from(list(combinations(range(6), 2)))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(pairs, st.builds(Record, counts, counts, counts)))
def test_unbeaten_winless_and_unconnected_bots_stay_finite_around_the_average(results):
    ratings = fit(both_ways(results)).values()

    assert all(np.isfinite([rating.elo, rating.margin]).all() and rating.margin > 0 for rating in ratings)
    assert sum(rating.elo - AVERAGE for rating in ratings) == pytest.approx(0, abs=0.1)
