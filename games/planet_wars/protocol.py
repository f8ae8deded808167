"""The text that passes between the referee and the bots."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, repeat
from operator import add

from games.planet_wars.rules import Fleet, IllegalOrder, Order, Planet, World

END = "go"
# Stricter than int(), which would also take "1_0" and digits of other scripts.
ORDER = re.compile(r"\s*([+-]?\d{1,30})\s+([+-]?\d{1,30})\s+([+-]?\d{1,30})\s*", re.ASCII)
# Each bot sees itself as player 1. A state is written once, with these letters for the owners, then replaced.
OWNER_MARKS = "0AB"
SMALL = 2000
_LANDED = repeat("")


def write_coordinate(value: float) -> str:
    """At most 12 significant digits, whole numbers bare, and never an exponent."""
    if abs(value) < 1e-12:
        return "0"
    text = f"{value:.12g}"
    return f"{value:.15f}".rstrip("0") if "e" in text else text


class _Numerals(dict[int, str]):
    """Looking a small number up is quicker than writing it."""

    def __missing__(self, number: int) -> str:
        return str(number)


_numeral = _Numerals({number: str(number) for number in range(SMALL)}).__getitem__
_LINE_ENDS = [f"{turns}\n" for turns in range(100)]
_SMALL_NUMBERS = {str(number): number for number in range(SMALL)}


def _countdown(turns: int) -> Iterable[str]:
    """The end of a fleet's line on each of its turns in flight."""
    if turns < len(_LINE_ENDS):
        return _LINE_ENDS[turns:0:-1]
    return (f"{left}\n" for left in range(turns, 0, -1))


@lru_cache(maxsize=64)
def _planet_starts(planets: tuple[Planet, ...]) -> list[list[str]]:
    """For each planet, its line up to its ships, under each owner."""
    places = (f"{write_coordinate(planet.x)} {write_coordinate(planet.y)}" for planet in planets)
    return [[f"P {place} {mark} " for mark in OWNER_MARKS] for place in places]


class StateWriter:
    """Writes each turn's states, keeping the parts of lines that do not change."""

    def __init__(self, world: World, fleets: Iterable[Fleet]) -> None:
        self._world = world
        self._planet_starts = _planet_starts(tuple(world.planets))
        self._owners: list[int] = []
        self._planets = [part for planet in world.planets for part in ("", "", f" {planet.growth}\n")]
        """Three parts for each: its line's start, its ships, and its line's end."""
        self._fleets: list[Iterator[str]] = []
        """Each gives its fleet's line for one turn after another, until it has landed."""
        self.add(fleets)

    def add(self, fleets: Iterable[Fleet]) -> None:
        for owner, ships, source, destination, trip, lands in fleets:
            start = f"F {OWNER_MARKS[owner]} {ships} {source} {destination} {trip} "
            self._fleets.append(map(add, repeat(start), _countdown(lands - self._world.turn)))

    def states(self) -> list[str]:
        """The position as each seat sees it. Call it once on every turn."""
        world = self._world
        planets = self._planets
        if world.owners is not self._owners:
            self._owners = world.owners
            planets[::3] = map(list.__getitem__, self._planet_starts, world.owners)
        planets[1::3] = map(_numeral, world.ships)
        fleets = list(map(next, self._fleets, _LANDED))
        if "" in fleets:
            self._fleets = list(compress(self._fleets, fleets))
        state = f"{''.join(planets)}{''.join(fleets)}go\n"
        return [state.replace("A", "1").replace("B", "2"), state.replace("A", "2").replace("B", "1")]


def read_orders(lines: Iterable[str]) -> list[Order]:
    """Parse the lines that a bot wrote before `go`, or raise IllegalOrder."""
    orders = []
    for line in lines:
        try:
            source, destination, ships = line.split(" ", 2)
            orders.append((_SMALL_NUMBERS[source], _SMALL_NUMBERS[destination], _SMALL_NUMBERS[ships]))
        except (ValueError, KeyError):
            orders += _read_unusual(line)
    return orders


def _read_unusual(line: str) -> list[Order]:
    """Any line but three small numbers with single spaces between them."""
    if order := ORDER.fullmatch(line):
        return [(int(order[1]), int(order[2]), int(order[3]))]
    if line.strip():
        # The line is not quoted: a verdict is public, and a stray print may hold a bot's private reasoning.
        raise IllegalOrder(f"wrote a line that is not an order ({_flaw(line)}; orders are three whole numbers)")
    return []


def _flaw(line: str) -> str:
    fields = len(line.split())
    if fields == 3:
        return "a field was not a whole number"
    return "it had 1 field" if fields == 1 else f"it had {fields} fields"
