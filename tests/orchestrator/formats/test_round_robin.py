from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.formats.round_robin import round_robin

entries = st.integers(2, 12).map(lambda count: list(range(10, 10 + count)))
maps = st.integers(1, 6).map(lambda count: list(range(100, 100 + count)))


@given(entries, maps, st.integers(1, 50))
def test_every_pair_meets_once_a_round_on_that_rounds_map(entries, maps, number):
    fixtures = list(round_robin(entries, maps, number))

    assert sorted(tuple(sorted(fixture.seats)) for fixture in fixtures) == list(combinations(entries, 2))
    assert [fixture.ordinal for fixture in fixtures] == list(range(len(fixtures)))
    assert {fixture.map for fixture in fixtures} == {maps[(number - 1) % len(maps)]}


@given(entries, maps)
def test_two_cycles_give_each_pair_both_seats_on_each_map(entries, maps):
    rounds = range(1, 2 * len(maps) + 1)
    games = Counter((f.map, f.seats) for number in rounds for f in round_robin(entries, maps, number))

    assert set(games.values()) == {1}
    assert len(games) == len(maps) * len(entries) * (len(entries) - 1)


@given(entries, maps, st.integers(1, 50))
def test_within_a_round_everyone_has_each_seat_about_equally_often(entries, maps, number):
    firsts = Counter(fixture.seats[0] for fixture in round_robin(entries, maps, number))

    assert all(abs(2 * firsts[entry] - (len(entries) - 1)) <= 1 for entry in entries)
