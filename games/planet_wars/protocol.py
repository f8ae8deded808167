"""The text that passes between the referee and the bots."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress

from games.planet_wars.rules import Fleet, IllegalOrder, Order, Planet, World

END = "go"
# Stricter than int(), which would also take "1_0" and digits of other scripts.
ORDER = re.compile(r"\s*([+-]?\d{1,30})\s+([+-]?\d{1,30})\s+([+-]?\d{1,30})\s*", re.ASCII)
# Each bot sees itself as player 1. A state is written once, with these letters for the owners, then replaced.
OWNER_MARKS = "0AB"


def write_coordinate(value: float) -> str:
    """At most 12 significant digits, whole numbers bare, and never an exponent."""
    if abs(value) < 1e-12:
        return "0"
    text = f"{value:.12g}"
    return f"{value:.15f}".rstrip("0") if "e" in text else text


@lru_cache(maxsize=64)
def _planet_lines(planets: tuple[Planet, ...]) -> list[list[bytes]]:
    """For each planet, its line under each owner, with a gap for its ships."""
    places = (f"{write_coordinate(planet.x)} {write_coordinate(planet.y)}" for planet in planets)
    return [
        [f"P {place} {mark} %d {planet.growth}\n".encode() for mark in OWNER_MARKS]
        for planet, place in zip(planets, places, strict=True)
    ]


class StateWriter:
    """Writes each turn's states, keeping the parts of lines that do not change. Bytes are quicker to fill in."""

    def __init__(self, world: World, fleets: Iterable[Fleet]) -> None:
        self._world = world
        self._planet_lines = _planet_lines(tuple(world.planets))
        self._owners: list[int] = []
        self._planets = b""
        self._fleet_lines: list[bytes] = []
        self._landings: list[int] = []
        self.add(fleets)

    def add(self, fleets: Iterable[Fleet]) -> None:
        for owner, ships, source, destination, trip, lands in fleets:
            self._fleet_lines.append(f"F {OWNER_MARKS[owner]} {ships} {source} {destination} {trip} %d\n".encode())
            self._landings.append(lands)

    def states(self) -> list[str]:
        """The position as each seat sees it. Call it on every turn."""
        world = self._world
        turn = world.turn
        if world.owners is not self._owners:
            self._owners = world.owners
            self._planets = b"".join(map(list.__getitem__, self._planet_lines, world.owners))
        if turn in self._landings:
            flying = [lands != turn for lands in self._landings]
            self._fleet_lines = list(compress(self._fleet_lines, flying))
            self._landings = list(compress(self._landings, flying))
        form = b"".join((self._planets, *self._fleet_lines, b"go\n"))
        state = (form % (*world.ships, *[lands - turn for lands in self._landings])).decode()
        return [state.replace("A", "1").replace("B", "2"), state.replace("A", "2").replace("B", "1")]


def read_orders(lines: Iterable[str]) -> list[Order]:
    """Parse the lines that a bot wrote before `go`, or raise IllegalOrder."""
    orders = []
    for line in lines:
        if order := ORDER.fullmatch(line):
            orders.append((int(order[1]), int(order[2]), int(order[3])))
        elif line.strip():
            # The line is not quoted: a verdict is public, and a stray print may hold a bot's private reasoning.
            raise IllegalOrder(f"wrote a line that is not an order ({_flaw(line)}; orders are three whole numbers)")
    return orders


def _flaw(line: str) -> str:
    fields = len(line.split())
    if fields == 3:
        return "a field was not a whole number"
    return "it had 1 field" if fields == 1 else f"it had {fields} fields"
