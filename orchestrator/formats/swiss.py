"""The Swiss system: each round pairs bots that have about as many points, by a minimum-cost perfect matching."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from math import ceil, log2

import rustworkx

from .fixtures import EntryId, Fixture, MapId

NEIGHBOURS = 16
"""Each bot is first offered only so many of the next in order, which keeps the graph small."""
MAX_SEAT_LEAD = 2
"""A pairing avoids giving a bot one seat more than this many times more often than the other."""


@dataclass(frozen=True)
class SwissEntry:
    entry: EntryId
    points: float
    met: frozenset[EntryId] = frozenset()
    seat_lead: int = 0
    """Games in the first seat, less games in the second."""
    byes: int = 0


@dataclass(frozen=True)
class SwissRound:
    fixtures: list[Fixture]
    bye: EntryId | None


def usual_rounds(entries: int) -> int:
    """Enough to leave at most one bot that has won every game."""
    return ceil(log2(max(entries, 2)))


def swiss(entries: Sequence[SwissEntry], maps: Sequence[MapId], number: int) -> SwissRound:
    """Give the entries in seeding order. Rounds count from 1."""
    ranked = sorted(entries, key=lambda one: -one.points)
    order = [one for _, level in groupby(ranked, lambda one: one.points) for one in _folded(list(level))]
    fewest_byes = min(one.byes for one in order)
    # The last in the table is the first to be asked to sit out.
    may_sit_out = [one for one in reversed(ranked) if one.byes == fewest_byes] if len(order) % 2 else []
    reach = NEIGHBOURS
    pairs = _matching(order, may_sit_out, reach)
    while reach < len(order) and not _is_faultless(pairs, len(order)):
        reach *= 4
        pairs = _matching(order, may_sit_out, reach)

    game_map = maps[(number - 1) % len(maps)]
    fixtures = [Fixture(board, game_map, _seated(*pair, board + number)) for board, pair in enumerate(pairs)]
    playing = {entry for fixture in fixtures for entry in fixture.seats}
    return SwissRound(fixtures, next((one.entry for one in order if one.entry not in playing), None))


def _folded(level: list[SwissEntry]) -> list[SwissEntry]:
    """Of 1 to 6, gives 1 4 2 5 3 6, so that neighbours are the upper half against the lower."""
    half = ceil(len(level) / 2)
    return [one for pair in zip_longest(level[:half], level[half:]) for one in pair if one]


def _matching(
    order: Sequence[SwissEntry], may_sit_out: Sequence[SwissEntry], reach: int
) -> list[tuple[SwissEntry, SwissEntry]]:
    count = len(order)
    faults = {
        (first, second): _faults(order[first], order[second], second - first)
        for first in range(count)
        for second in range(first + 1, min(first + 1 + reach, count))
    }
    # Whoever is matched with the extra node has the bye.
    places = {one.entry: place for place, one in enumerate(order)}
    for turn, one in enumerate(may_sit_out):
        faults[places[one.entry], count] = (0, 0, turn, 0, 0, 0)
    costs = _costs(faults, count)
    ceiling = max(costs.values()) + 1
    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([None] * (count + 1))
    graph.add_edges_from([(first, second, ceiling - cost) for (first, second), cost in costs.items()])
    matched = sorted(map(sorted, rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)))
    return [(order[first], order[second]) for first, second in matched if second < count]


def _faults(one: SwissEntry, other: SwissEntry, distance: int) -> tuple[int, ...]:
    """The gravest first. The third place is for a bye that goes to a bot higher in the table."""
    rematch = other.entry in one.met
    gap = round(2 * (one.points - other.points))
    want_same_seat = one.seat_lead * other.seat_lead > 0
    return rematch, _upsets_seats(one, other), 0, gap**2, want_same_seat, distance


def _costs(faults: dict[tuple[int, int], tuple[int, ...]], count: int) -> dict[tuple[int, int], int]:
    """One fault costs more than the lesser faults of a whole round together."""
    bases = [max(kind) * (count // 2 + 1) + 1 for kind in zip(*faults.values(), strict=True)]
    costs = Counter[tuple[int, int]]()
    for pair, amounts in faults.items():
        for base, amount in zip(bases, amounts, strict=True):
            costs[pair] = costs[pair] * base + amount
    return costs


def _upsets_seats(one: SwissEntry, other: SwissEntry) -> bool:
    leads = (one.seat_lead, other.seat_lead)
    return min(leads) >= MAX_SEAT_LEAD or max(leads) <= -MAX_SEAT_LEAD


def _is_faultless(pairs: Sequence[tuple[SwissEntry, SwissEntry]], count: int) -> bool:
    faulty = any(other.entry in one.met or _upsets_seats(one, other) for one, other in pairs)
    return len(pairs) == count // 2 and not faulty


def _seated(one: SwissEntry, other: SwissEntry, turn: int) -> tuple[EntryId, EntryId]:
    """The first seat goes to the bot that has had it less. If neither has, to the higher and the lower in turn."""
    first = turn % 2 == 1 if one.seat_lead == other.seat_lead else one.seat_lead < other.seat_lead
    return (one.entry, other.entry) if first else (other.entry, one.entry)
