from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.matches.sides import usual_layouts
from orchestrator.formats import pairs
from orchestrator.formats.groups import groups
from orchestrator.formats.teams import take_sides

HALVES, IN_TURN, _ = usual_layouts(4)


def schedule(bots, layouts, rounds, maps=(1,), seed=0):
    fixtures = []
    for number in range(1, rounds + 1):
        meetings = Counter(pair for fixture in fixtures for pair in permutations(fixture.seats, 2))
        drawn = groups(range(1, bots + 1), len(layouts[0]), maps, number, meetings, seed + number)
        fixtures += list(take_sides(drawn, layouts, fixtures, seed + number))
    return fixtures


def partnerships(fixtures, layout):
    seats = [(one, other) for one, other in combinations(range(len(layout)), 2) if layout[one] == layout[other]]
    return Counter(frozenset((each.seats[one], each.seats[other])) for each in fixtures for one, other in seats)


@pytest.mark.parametrize("layout", [HALVES, IN_TURN])
def test_four_bots_partner_each_other_equally_on_every_map_whether_or_not_the_layout_is_known(layout):
    known = schedule(4, [layout], rounds=9, maps=(1, 2, 3))
    guessed = schedule(4, usual_layouts(4), rounds=3)

    assert list(partnerships(known, layout).values()) == [3] * 6
    assert list(partnerships(guessed, layout).values()) == [1] * 6
    on_first_map = [fixture for fixture in known if fixture.map == 1]
    assert list(partnerships(on_first_map, layout).values()) == [1] * 6


@settings(max_examples=15)
@given(bots=st.integers(4, 9), layout=st.sampled_from([HALVES, IN_TURN]), seed=st.integers(0, 1000))
def test_partners_and_seats_come_out_nearly_even(bots, layout, seed):
    fixtures = schedule(bots, [layout], rounds=24, seed=seed)

    together = partnerships(fixtures, layout)
    times = [together[frozenset(pair)] for pair in combinations(range(1, bots + 1), 2)]
    seats = Counter(seat for fixture in fixtures for seat in enumerate(fixture.seats))
    assert max(times) - min(times) <= 3
    for bot in range(1, bots + 1):
        taken = [seats[position, bot] for position in range(4)]
        assert max(taken) - min(taken) <= 3


@given(ordinal=st.integers(0, 99), layout=st.sampled_from([HALVES, IN_TURN, (0, 1, 1, 1), (0, 0, 1, 1, 2, 2)]))
def test_a_candidate_fills_whole_sides_and_takes_the_others_in_the_second_game(ordinal, layout):
    lineup = pairs.lineup(ordinal, layout)

    assert not pairs.mixes_sides(lineup, layout)
    assert pairs.lineup(ordinal + 1, layout) == [not ours for ours in lineup]
    assert pairs.mixes_sides(pairs.lineup(ordinal, HALVES), IN_TURN)
