from itertools import combinations

import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.stats.ratings import AVERAGE, ELO_PER_LOGIT, PRIOR_ELO, fit, fit_results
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


def ladder_results(random, elos, rounds):
    """Each round pairs bots that seem near in strength, so distant ones are linked only through many others."""
    rows = []
    for _ in range(rounds):
        first, second = np.argsort(elos + random.normal(0, 60, len(elos))).reshape(-1, 2).T
        won = random.random(len(first)) < 1 / (1 + 10 ** ((elos[second] - elos[first]) / 400))
        rows.append(np.column_stack([first, second, won, np.zeros_like(first), ~won]))
    return np.concatenate(rows)


def test_the_sparse_fit_agrees_with_the_dense_one_on_a_ladder_of_2000_versions():
    random = np.random.default_rng(3)
    results = ladder_results(random, random.normal(0, 250, 2000), rounds=30)

    sparse = fit_results(results)

    dense = fit_results(results, dense_up_to=2000)
    assert sparse.elos == pytest.approx(dense.elos, abs=0.001)
    assert sparse.margins == pytest.approx(dense.margins, rel=0.1)
    assert np.mean(sparse.margins / dense.margins) == pytest.approx(1, abs=0.02)
    assert not np.array_equal(sparse.margins, dense.margins)


def test_the_sparse_intervals_hold_the_true_rating_95_times_in_100():
    random = np.random.default_rng(4)
    covered = []
    for _ in range(8):
        elos = random.normal(0, 200, 1000)
        results = np.concatenate([ladder_results(random, elos, 20), ladder_results(random, elos / 100, 20)])
        first, second = results[:, :2].T
        results[:, 2] = random.random(len(first)) < 1 / (1 + 10 ** ((elos[second] - elos[first]) / 400))
        results[:, 4] = 1 - results[:, 2]
        rated = fit_results(results)
        covered.append(np.abs(rated.elos - (AVERAGE + elos - elos.mean())) <= rated.margins)

    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_a_fit_from_the_last_answer_ends_where_a_fresh_one_does():
    random = np.random.default_rng(5)
    results = ladder_results(random, random.normal(0, 250, 600), rounds=10)

    continued = fit_results(results, last=fit_results(results[:200]))

    fresh = fit_results(results[::-1])
    assert continued.elos == pytest.approx(fresh.elos, abs=1e-5)
    assert continued.margins == pytest.approx(fresh.margins, rel=0.01)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.dictionaries(pairs, st.tuples(counts, counts, counts)))
def test_the_sparse_fit_copes_with_lopsided_records(results):
    rows = np.array([(*pair, *record) for pair, record in results.items()], np.int64).reshape(-1, 5)

    rated = fit_results(rows, dense_up_to=0)

    assert rated.elos == pytest.approx(fit_results(rows).elos, abs=0.1)
    assert np.isfinite(rated.margins).all()
    assert (rated.margins > 0).all()
