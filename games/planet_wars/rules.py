"""The position and how a turn changes it. Players are 1 and 2; 0 is nobody."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    """A game in progress. It is changed in place, and keeps running totals, because every match waits on it."""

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
        self._growing = []
        for number, (planet, owner) in enumerate(zip(self.planets, self.owners, strict=True)):
            self.total_ships[owner] += self.ships[number]
            if owner != NOBODY:
                self.total_growth[owner] += planet.growth
                self._growing.append((number, planet.growth))
        for fleet in self.fleets():
            self.total_ships[fleet.owner] += fleet.ships

    def fleets(self) -> list[Fleet]:
        return [fleet for landing in self.landings.values() for fleet in landing]

    def is_alive(self, player: int) -> bool:
        return player in self.owners or any(fleet.owner == player for fleet in self.fleets())

    def check(self, player: int, orders: Iterable[Order]) -> Routes:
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
        self.turn += 1
        ships = self.ships
        launched = []
        for (source, destination), count in sorted(routes.items()):
            trip = trip_length(self.planets[source], self.planets[destination])
            fleet = Fleet(self.owners[source], count, source, destination, trip, self.turn + trip - 1)
            ships[source] -= count
            self.landings.setdefault(fleet.lands, []).append(fleet)
            launched.append(fleet)
        for number, growth in self._growing:
            ships[number] += growth
        for player in PLAYERS:
            self.total_ships[player] += self.total_growth[player]
        if self.turn in self.landings:
            self._land(self.landings.pop(self.turn))
        return launched

    def _land(self, fleets: Iterable[Fleet]) -> None:
        owners = self.owners
        ships = self.ships
        attacks: dict[int, list[int]] = {}
        for owner, count, _, planet, _, _ in fleets:
            if owner == owners[planet]:
                ships[planet] += count
            else:
                attacks.setdefault(planet, [0, 0, 0])[owner] += count
        for planet, forces in attacks.items():
            defender = owners[planet]
            forces[defender] += ships[planet]
            owners[planet], ships[planet] = holder, survivors = battle(defender, forces)
            self.total_ships = [total - force for total, force in zip(self.total_ships, forces, strict=True)]
            self.total_ships[holder] += survivors
            if holder != defender:
                growth = self.planets[planet].growth
                self.total_growth[holder] += growth
                if defender == NOBODY:
                    self._growing.append((planet, growth))
                else:
                    self.total_growth[defender] -= growth
