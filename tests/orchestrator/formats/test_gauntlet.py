from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.formats.gauntlet import gauntlet, matches_a_round, solo


def schedule_of(entry, fixtures):
    """With the entry itself blanked out."""
    return [(f.map, f.task, [0 if seat == entry else seat for seat in f.seats]) for f in fixtures if entry in f.seats]


@given(st.integers(1, 6), st.integers(2, 4), st.integers(0, 3), st.integers(1, 4))
def test_every_entrant_has_the_same_matches_whoever_else_plays(entrants, seats, spare, map_count):
    entries = list(range(1, entrants + 1))
    references = list(range(100, 100 + seats - 1 + spare))
    maps = list(range(map_count))
    met = Counter()

    for number in range(1, seats * map_count + 1):
        fixtures = list(gauntlet(entries, references, seats, maps, number))
        alone = list(gauntlet([50], references, seats, maps, number))

        assert [fixture.ordinal for fixture in fixtures] == list(range(len(fixtures)))
        assert len(fixtures) == entrants * matches_a_round(len(references), seats)
        assert all(len(set(fixture.seats)) == seats for fixture in fixtures)
        assert all(schedule_of(entry, fixtures) == schedule_of(50, alone) for entry in entries)
        met.update((f.map, f.seats.index(50), other) for f in alone for other in f.seats if other != 50)

    # Each reference is met equally often, on every map and from every seat.
    assert len(met) == map_count * seats * len(references)
    assert len(set(met.values())) == 1


@given(st.integers(1, 6), st.integers(1, 4), st.integers(1, 20))
def test_a_solo_round_is_one_task_on_the_next_map(entrants, map_count, number):
    fixtures = list(solo(range(entrants), range(map_count), number))

    assert [fixture.seats for fixture in fixtures] == [(entry,) for entry in range(entrants)]
    assert {(fixture.map, fixture.task) for fixture in fixtures} == {((number - 1) % map_count, 0)}
