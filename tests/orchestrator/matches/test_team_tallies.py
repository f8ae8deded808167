"""Whatever the sides and ranks, the tallies count opponents and never partners."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.matches.tallies import ENTRIES, PAIRS, Changes
from orchestrator.models import Match, Seat


@st.composite
def results(draw):
    sides = draw(st.lists(st.integers(0, 2), min_size=2, max_size=6).filter(lambda sides: len(set(sides)) > 1))
    merit = draw(st.lists(st.integers(-2, 2), min_size=3, max_size=3))
    entries = draw(st.permutations(range(1, 8)))
    return [
        Seat(
            position=position,
            entry_id=entries[position],
            side=side,
            rank=1 + sum(merit[other] > merit[side] for other in sides),
            score=merit[side],
        )
        for position, side in enumerate(sides)
    ]


def counted(matches, taken_back=()):
    changes = Changes(1)
    for sign, some in ((1, matches), (-1, taken_back)):
        for seats in some:
            changes.count(Match(map_id=1, turns=1), seats, released=True, sign=sign)
    return {table: {key: sums for key, sums in rows.items() if any(sums)} for table, rows in changes._rows.items()}


@given(st.lists(results(), min_size=1, max_size=6))
def test_pairs_hold_exactly_the_meetings_of_opponents(matches):
    meetings = Counter(
        (one.entry_id, other.entry_id)
        for seats in matches
        for one in seats
        for other in seats
        if one.side != other.side
    )

    pairs = {key[:2]: sums[:3] for key, sums in counted(matches)[PAIRS].items()}

    assert {pair: sum(record) for pair, record in pairs.items()} == meetings
    assert all(record == pairs[other, one][::-1] for (one, other), record in pairs.items())


@given(results())
def test_partners_get_one_result_and_it_is_a_win_when_their_side_alone_is_first(seats):
    first = {seat.side for seat in seats if seat.rank == 1}

    rows = counted([seats])[ENTRIES]

    for seat in seats:
        sums = dict(zip(ENTRIES.sums, rows[seat.entry_id, 1, seat.position, True], strict=True))
        result = "losses" if seat.side not in first else "wins" if len(first) == 1 else "draws"
        assert {name for name in ("wins", "draws", "losses") if sums[name]} == {result}
        assert sums["pairs"] == sum(other.side != seat.side for other in seats)


@given(st.lists(results(), min_size=1, max_size=4), st.lists(results(), max_size=4))
def test_taking_results_back_leaves_no_trace(kept, voided):
    assert counted([*voided, *kept], taken_back=voided) == counted(kept)
