"""Seats the bots of each match so that partners, seats and maps come out even over a stage."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations
from math import factorial
from random import Random

from games.matches.sides import Layout

from .fixtures import EntryId, Fixture, MapId

MAX_ORDERS = 120
"""With more ways than this to seat a match, so many are drawn by lot."""


def take_sides(
    fixtures: Iterable[Fixture], layouts: Sequence[Layout], earlier: Iterable[Fixture], seed: int
) -> Iterator[Fixture]:
    """Each fixture in the order that repeats least. Where the game's layout is not known, give each likely one."""
    chance = Random(seed)
    seen = Counter[Hashable]()

    def record(fixture: Fixture) -> None:
        for facts in _facts(fixture.seats, fixture.map, layouts):
            seen.update(facts)

    def repeats(fixture: Fixture) -> list[int]:
        return [sum(seen[fact] for fact in facts) for facts in _facts(fixture.seats, fixture.map, layouts)]

    for fixture in earlier:
        if len(fixture.seats) == len(layouts[0]):
            record(fixture)
    for fixture in fixtures:
        best = min((replace(fixture, seats=order) for order in _orders(fixture.seats, chance)), key=repeats)
        record(best)
        yield best


def _orders(entries: Sequence[EntryId], chance: Random) -> list[tuple[EntryId, ...]]:
    if factorial(len(entries)) > MAX_ORDERS:
        return [tuple(chance.sample(entries, len(entries))) for _ in range(MAX_ORDERS)]
    orders = list(permutations(entries))
    chance.shuffle(orders)
    return orders


def _facts(order: Sequence[EntryId], game_map: MapId, layouts: Sequence[Layout]) -> list[list[Hashable]]:
    """What should not repeat, the most important first: partners, partners on this map, and seats."""
    partners: list[Hashable] = [
        (layout, frozenset((order[one], order[other]))) for layout in layouts for one, other in _partner_seats(layout)
    ]
    on_this_map: list[Hashable] = [(game_map, pair) for pair in partners]
    return [partners, on_this_map, list(enumerate(order))]


@cache
def _partner_seats(layout: Layout) -> list[tuple[int, int]]:
    return [(one, other) for one, other in combinations(range(len(layout)), 2) if layout[one] == layout[other]]
