"""A small kit for Planet Wars bots. Write a function that takes a `Game` and gives orders, and pass it to `run`."""

import os
import sys
from collections.abc import Callable
from math import ceil, sqrt

NOBODY = 0
ME = 1
ENEMY = 2

NAME = os.environ.get("RINGSIDE_NAME", "me")
OPPONENT = os.environ.get("RINGSIDE_OPPONENTS", "opponent")
MAP = os.environ.get("RINGSIDE_MAP", "map")
ROUND = int(os.environ.get("RINGSIDE_ROUND", "1"))
SEED = int(os.environ.get("RINGSIDE_SEED", "0"))


# Plain classes: importing dataclasses would take longer than many bots spend on a whole game.
class Planet:
    """The same object stands for a planet all game long, so it can be a key of a dict."""

    __slots__ = ("distance", "growth", "id", "neighbours", "owner", "ships", "x", "y")

    def __init__(self, number: int, x: float, y: float, growth: int) -> None:
        self.id = number
        self.x = x
        self.y = y
        self.growth = growth
        self.owner = self.ships = 0
        self.distance: list[int] = []  # Turns of flight to each planet, by id.
        self.neighbours: list[Planet] = []  # The other planets, nearest first.

    def __hash__(self) -> int:
        return self.id  # Sets of planets then come out in the same order in every run.

    def nearest(self, owner: int) -> "Planet | None":
        return next((other for other in self.neighbours if other.owner == owner), None)


class Fleet:
    __slots__ = ("destination", "owner", "ships", "source", "trip", "turns_left")

    def __init__(self, owner: int, ships: int, source: int, destination: int, trip: int, turns_left: int) -> None:
        self.owner = owner
        self.ships = ships
        self.trip = trip
        self.turns_left = turns_left
        self.source = source  # A planet id.
        self.destination = destination  # A planet id.


class Game:
    def __init__(self) -> None:
        self.turn = 0  # The first turn is 1.
        self.planets: list[Planet] = []
        self.fleets: list[Fleet] = []
        self.orders: list[tuple[int, int, int]] = []

    def owned_by(self, owner: int) -> list[Planet]:
        return [planet for planet in self.planets if planet.owner == owner]

    def total_ships(self, owner: int) -> int:
        return sum(thing.ships for thing in (*self.planets, *self.fleets) if thing.owner == owner)

    def total_growth(self, owner: int) -> int:
        return sum(planet.growth for planet in self.planets if planet.owner == owner)

    def bound_for(self, planet: Planet) -> list[Fleet]:
        return [fleet for fleet in self.fleets if fleet.destination == planet.id]

    def forecast(self, planet: Planet, turns: int = 30) -> "Forecast":
        return Forecast(planet, self.bound_for(planet), turns)

    def send(self, source: Planet, destination: Planet, ships: int) -> None:
        """Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped."""
        ships = min(int(ships), source.ships)
        if source.owner == ME and source is not destination and ships > 0:
            trip = source.distance[destination.id]
            source.ships -= ships
            self.fleets.append(Fleet(ME, ships, source.id, destination.id, trip, trip))
            self.orders.append((source.id, destination.id, ships))

    def read(self, lines: list[str]) -> None:
        """Start the next turn from the referee's lines."""
        rows = [line.split() for line in lines]
        if not self.planets:
            self._survey([row for row in rows if row[0] == "P"])
        for planet, row in zip(self.planets, rows):
            planet.owner = int(row[3])
            planet.ships = int(row[4])
        self.fleets = [Fleet(*map(int, row[1:])) for row in rows[len(self.planets) :]]
        self.orders = []
        self.turn += 1

    def _survey(self, rows: list[list[str]]) -> None:
        self.planets = [Planet(number, float(row[1]), float(row[2]), int(row[5])) for number, row in enumerate(rows)]
        for planet in self.planets:
            offsets = [(planet.x - other.x, planet.y - other.y) for other in self.planets]
            planet.distance = [ceil(sqrt(dx * dx + dy * dy)) for dx, dy in offsets]
            planet.neighbours = sorted(self.planets, key=lambda other: planet.distance[other.id])[1:]


class Forecast:
    """What becomes of a planet if no more fleets set out. `owners[t]` and `ships[t]` hold after t more turns."""

    __slots__ = ("growth", "landings", "owners", "ships")

    def __init__(self, planet: Planet, fleets: list[Fleet], turns: int, leaving: int = 0) -> None:
        """`fleets` are those bound for the planet. `leaving` asks what happens if that many ships leave now."""
        self.growth = planet.growth
        self.landings: dict[int, list[int]] = {}
        for fleet in fleets:
            self.landings.setdefault(fleet.turns_left, [0, 0, 0])[fleet.owner] += fleet.ships
        owner = planet.owner
        ships = planet.ships - leaving
        self.owners = [owner]
        self.ships = [ships]
        for turn in range(1, turns + 1):
            if owner != NOBODY:
                ships += planet.growth
            if turn in self.landings:
                owner, ships = battle(owner, ships, *self.landings[turn][1:])
            self.owners.append(owner)
            self.ships.append(ships)

    def spare(self) -> int:
        """The ships that can leave now without losing the planet to fleets already in flight."""
        return min(self.ships) if self.owners.count(ME) == len(self.owners) else 0

    def need(self, turn: int) -> int:
        """The ships that must land on that turn for the planet to be yours at the end of it."""
        owner = self.owners[turn - 1]
        forces = self.landings.get(turn, [0, 0, 0]).copy()
        forces[owner] += self.ships[turn - 1] + (self.growth if owner != NOBODY else 0)
        margin = 0 if owner == ME else 1  # A tie leaves the planet with its owner.
        return max(0, max(forces[NOBODY], forces[ENEMY]) - forces[ME] + margin)


def battle(owner: int, ships: int, mine: int, theirs: int) -> tuple[int, int]:
    """A planet's owner and ships after both players' fleets have landed on it."""
    forces = [0, mine, theirs]
    forces[owner] += ships
    _, second, first = sorted(forces)
    return (forces.index(first) if first > second else owner), first - second


def log(*things: object) -> None:
    """Write to your private log. A plain print() would be read as an order."""
    print(*things, file=sys.stderr)


def run(play_turn: Callable[[Game], None]) -> None:
    game = Game()
    lines = []
    for line in sys.stdin:
        if line.startswith("go"):
            game.read(lines)
            lines.clear()
            play_turn(game)
            sys.stdout.write("".join(f"{source} {target} {ships}\n" for source, target, ships in game.orders) + "go\n")
            sys.stdout.flush()
        elif line.strip():
            lines.append(line)
