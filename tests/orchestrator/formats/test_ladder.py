from collections import Counter
from itertools import permutations
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.formats.ladder import PLACEMENT_GAMES, LadderEntry, ladder


def settled(count):
    return [LadderEntry(entry, 1000 + 10 * entry, 50) for entry in range(1, count + 1)]


@given(
    st.lists(st.tuples(st.integers(1000, 2000), st.integers(0, 9)), min_size=2, max_size=15),
    st.integers(2, 10),
    st.integers(0, 99),
)
def test_everyone_plays_and_new_versions_get_their_placement_games(players, seats, seed):
    rungs = [LadderEntry(entry, *player) for entry, player in enumerate(players, start=1)]

    fixtures = list(ladder(rungs, seats, [1, 2], 1, {}, seed))

    games = Counter(entry for fixture in fixtures for entry in fixture.seats)
    assert all(games[rung.entry] >= max(PLACEMENT_GAMES - rung.games, 1) for rung in rungs)
    assert {len(set(fixture.seats)) for fixture in fixtures} == {min(seats, len(rungs))}
    assert [fixture.ordinal for fixture in fixtures] == list(range(len(fixtures)))
    assert fixtures == list(ladder(rungs, seats, [1, 2], 1, {}, seed))


def test_a_new_version_plays_before_anyone_else_and_meets_several_opponents():
    fixtures = list(ladder([*settled(10), LadderEntry(99, 1050, 0)], 2, [1], 7, {}, seed=1))

    assert all(99 in fixture.seats for fixture in fixtures[:PLACEMENT_GAMES])
    assert len({frozenset(fixture.seats) for fixture in fixtures[:PLACEMENT_GAMES]}) > 2


def test_opponents_are_close_in_rating_but_link_the_whole_ladder():
    met = Counter()
    for number in range(1, 31):
        for fixture in list(ladder(settled(30), 2, [1], number, met, seed=number)):
            met.update(permutations(fixture.seats, 2))

    assert fmean(abs(one - other) for one, other in met.elements()) < 2.5  # At random it would be 10.
    assert all(met[entry, entry + 1] for entry in range(1, 30))


def test_a_ladder_that_opens_with_a_whole_class_shares_the_placement_games_out_evenly():
    fixtures = list(ladder([LadderEntry(entry, 1500, 0) for entry in range(1, 31)], 2, [1], 1, {}, seed=1))

    games = Counter(entry for fixture in fixtures for entry in fixture.seats)
    assert max(games.values()) <= PLACEMENT_GAMES + 1
    assert len({frozenset(fixture.seats) for fixture in fixtures}) == len(fixtures)


def test_a_thousand_equals_share_the_placement_games_out_evenly_and_meet_nobody_twice():
    fixtures = list(ladder([LadderEntry(entry, 1500, 0) for entry in range(1000)], 2, [1], 1, {}, seed=1))

    games = Counter(entry for fixture in fixtures for entry in fixture.seats)
    assert (len(games), min(games.values())) == (1000, 4)
    assert max(games.values()) <= 5
    assert len({frozenset(fixture.seats) for fixture in fixtures}) == len(fixtures)
