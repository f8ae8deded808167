"""The position and how a turn changes it. Players are 1 and 2; 0 is nobody."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import add, sub
from typing import NamedTuple

NOBODY = 0
PLAYERS = (1, 2)

Order = tuple[int, int, int]
"""Source, destination, ships."""
Routes = Mapping[tuple[int, int], int]
"""(source, destination) -> ships."""


class IllegalOrder(Exception):
    """The message completes a sentence that starts with the bot's name."""


@dataclass(frozen=True)
class Planet:
    x: float
    y: float
    owner: int
    ships: int
    growth: int


class Fleet(NamedTuple):
    owner: int
    ships: int
    source: int
    destination: int
    trip: int
    lands: int
    """The turn at whose end it fights."""


@dataclass(frozen=True)
class Layout:
    """A map, parsed."""

    planets: Sequence[Planet]
    fleets: Sequence[Fleet] = ()


def trip_length(a: Planet, b: Planet) -> int:
    # Not math.hypot: bots compute it this way, and the two can round to different sides of a whole number.
    dx = a.x - b.x
    dy = a.y - b.y
    return math.ceil(math.sqrt(dx * dx + dy * dy))


def battle(owner: int, forces: Sequence[int]) -> tuple[int, int]:
    """Who holds a planet, and with how many ships, given each side's total there."""
    _, second, first = sorted(forces)
    return (forces.index(first) if first > second else owner), first - second


class World:
    """A game in progress. It keeps running totals, because every match waits on it.

    A turn replaces the lists `owners` and `ships` if it changes them, so a caller may keep them without copying.
    """

    def __init__(self, layout: Layout) -> None:
        self.planets = layout.planets
        self.turn = 0
        self.owners = [planet.owner for planet in layout.planets]
        self.ships = [planet.ships for planet in layout.planets]
        self.landings: dict[int, list[Fleet]] = {}
        for fleet in layout.fleets:
            self.landings.setdefault(fleet.lands, []).append(fleet)
        self._recount()

    def _recount(self) -> None:
        self.total_ships = [0, 0, 0]
        self.total_growth = [0, 0, 0]
        self._growth = [0] * len(self.planets)
        for number, (planet, owner) in enumerate(zip(self.planets, self.owners, strict=True)):
            self.total_ships[owner] += self.ships[number]
            if owner != NOBODY:
                self.total_growth[owner] += planet.growth
                self._growth[number] = planet.growth
        for fleet in self.fleets():
            self.total_ships[fleet.owner] += fleet.ships

    def fleets(self) -> list[Fleet]:
        return [fleet for landing in self.landings.values() for fleet in landing]

    def is_alive(self, player: int) -> bool:
        return player in self.owners or any(fleet.owner == player for fleet in self.fleets())

    def both_are_alive(self) -> bool:
        _, first, second = self.total_ships
        return (first > 0 and second > 0) or (self.is_alive(1) and self.is_alive(2))

    def check(self, player: int, orders: Iterable[Order]) -> dict[tuple[int, int], int]:
        """Merge a player's orders into the fleets that they ask for, or raise IllegalOrder."""
        routes: dict[tuple[int, int], int] = {}
        spent: dict[int, int] = {}
        count = len(self.owners)
        for source, destination, ships in orders:
            if not (0 <= source < count and 0 <= destination < count):
                missing = destination if 0 <= source < count else source
                raise IllegalOrder(f"named planet {missing}, but the planets are 0 to {count - 1}")
            if self.owners[source] != player:
                raise IllegalOrder(f"sent ships from planet {source}, which it did not own")
            if ships < 0:
                raise IllegalOrder(f"sent a negative number of ships ({ships}) from planet {source}")
            spent[source] = total = spent.get(source, 0) + ships
            if total > self.ships[source]:
                raise IllegalOrder(f"sent {total} ships from planet {source}, which had only {self.ships[source]}")
            if ships and source != destination:
                routes[source, destination] = routes.get((source, destination), 0) + ships
        return routes

    def forfeit(self, player: int) -> None:
        self.owners = [NOBODY if owner == player else owner for owner in self.owners]
        for landing in self.landings.values():
            landing[:] = [fleet for fleet in landing if fleet.owner != player]
        self._recount()

    def advance(self, routes: Routes) -> list[Fleet]:
        """Play one turn on both players' checked orders, and return the fleets that it launched."""
        self.turn = turn = self.turn + 1
        self.ships = ships = list(map(add, self.ships, self._growth))
        self.total_ships[1] += self.total_growth[1]
        self.total_ships[2] += self.total_growth[2]
        launched = []
        if routes:
            for (source, destination), count in sorted(routes.items()):
                trip = trip_length(self.planets[source], self.planets[destination])
                lands = turn + trip - 1
                # Fleet(…) takes three times as long.
                fleet = tuple.__new__(Fleet, (self.owners[source], count, source, destination, trip, lands))
                ships[source] -= count
                self.landings.setdefault(lands, []).append(fleet)
                launched.append(fleet)
        if turn in self.landings:
            self._land(self.landings.pop(turn))
        return launched

    def _land(self, fleets: Iterable[Fleet]) -> None:
        ships = self.ships
        totals = self.total_ships
        attacks: dict[int, list[int]] = {}
        for owner, count, _, planet, _, _ in fleets:
            if owner == self.owners[planet]:
                ships[planet] += count
            else:
                attacks.setdefault(planet, [0, 0, 0])[owner] += count
        for planet, forces in attacks.items():
            defender = self.owners[planet]
            forces[defender] += ships[planet]
            holder, ships[planet] = battle(defender, forces)
            totals[:] = map(sub, totals, forces)
            totals[holder] += ships[planet]
            if holder != defender:
                self._capture(planet, holder)

    def _capture(self, planet: int, player: int) -> None:
        self.total_growth[self.owners[planet]] -= self._growth[planet]
        self._growth[planet] = self.planets[planet].growth
        self.total_growth[player] += self._growth[planet]
        self.owners = self.owners.copy()
        self.owners[planet] = player
