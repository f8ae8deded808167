from collections import Counter
from itertools import combinations, permutations
from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.formats.groups import groups


def schedule(count, seats, rounds, maps=(1, 2, 3), seed=0):
    met, planned = Counter(), []
    for number in range(1, rounds + 1):
        planned.append(list(groups(range(1, count + 1), seats, maps, number, met, seed + number)))
        met.update(pair for fixture in planned[-1] for pair in permutations(fixture.seats, 2))
    return planned, [met[pair] for pair in combinations(range(1, count + 1), 2)]


@given(st.integers(3, 14), st.integers(3, 10), st.integers(1, 4), st.integers(0, 99))
def test_a_round_is_the_fewest_full_matches_in_which_everyone_plays(count, seats, rounds, seed):
    planned, _ = schedule(count, seats, rounds, seed=seed)

    for number, fixtures in enumerate(planned):
        assert [fixture.ordinal for fixture in fixtures] == list(range(ceil(count / seats)))
        assert {len(set(fixture.seats)) for fixture in fixtures} == {min(count, seats)}
        assert {entry for fixture in fixtures for entry in fixture.seats} == set(range(1, count + 1))
        assert {fixture.map for fixture in fixtures} == {number % 3 + 1}
    games = Counter(entry for fixtures in planned for fixture in fixtures for entry in fixture.seats)
    assert max(games.values()) - min(games.values()) <= 1


@pytest.mark.parametrize(("count", "seats"), [(5, 4), (8, 4), (9, 3), (11, 10), (15, 10), (28, 10)])
def test_every_pair_meets_about_equally_often(count, seats):
    _, meetings = schedule(count, seats, rounds=40)

    # Drawn at random, 28 bots would be about 18 apart by now.
    assert max(meetings) - min(meetings) <= (6 if count > 20 else 4)


def test_the_same_seed_draws_the_same_groups():
    assert schedule(9, 4, 3) == schedule(9, 4, 3) != schedule(9, 4, 3, seed=10)


def test_when_all_fit_in_one_match_each_bot_has_each_seat_on_each_map():
    planned, _ = schedule(4, 4, rounds=16, maps=(1, 2, 3, 4))

    assert len({(fixture.map, *seat) for (fixture,) in planned for seat in enumerate(fixture.seats)}) == 4 * 4 * 4


@pytest.mark.parametrize(("count", "seats"), [(201, 3), (439, 4), (1000, 10), (250, 64)])
def test_a_large_field_is_dealt_into_the_fewest_full_matches_too(count, seats):
    fixtures = list(groups(range(count), seats, [1], 1, {}, seed=count))

    assert len(fixtures) == ceil(count / seats)
    assert {len(set(fixture.seats)) for fixture in fixtures} == {seats}
    assert {entry for fixture in fixtures for entry in fixture.seats} == set(range(count))
