"""Fair maps from a seed: the second player's half is an exact image of the first's."""

import math
from collections.abc import Sequence
from random import Random

from games.interface import GameMap
from games.planet_wars.maps import write_map
from games.planet_wars.rules import Layout, Planet, trip_length

RADIUS = 14
# Positions are whole sixteenths, which doubles hold exactly, so no rounding can make one side's trip the longer.
GRID = 16
SPACING = 2.6
MIN_HOME_DISTANCE = 7
HOME_SHIPS = 100
HOME_GROWTH = 5


def generate_map(seed: int) -> GameMap:
    # A string, because Random(-n) is Random(n). Only random() is used: Python promises that it will not change.
    random = Random(f"planet-wars {seed}")
    mirrored = random.random() < 0.4
    planets = [Planet(RADIUS, RADIUS, 0, _between(random, 5, 100), _between(random, 1, 5))]

    def add_pair(owners: tuple[int, int], ships: int, growth: int, apart: float) -> None:
        while True:
            x, y = _position(random)
            first = Planet(x, y, owners[0], ships, growth)
            image = Planet(2 * RADIUS - x, y if mirrored else 2 * RADIUS - y, owners[1], ships, growth)
            if trip_length(first, image) > apart and _has_room(first, planets):
                planets.extend((first, image))
                return

    add_pair((1, 2), HOME_SHIPS, HOME_GROWTH, MIN_HOME_DISTANCE)
    for _ in range(_between(random, 8, 11)):
        add_pair((0, 0), _between(random, 5, 85), _between(random, 1, 5), math.ceil(SPACING))
    return GameMap(f"seed-{seed}", write_map(Layout(planets)))


def _between(random: Random, least: int, most: int) -> int:
    return least + int(random.random() * (most - least + 1))


def _position(random: Random) -> tuple[float, float]:
    """A point in an oval that is wider than it is tall, like the screens that it is watched on."""
    while True:
        x, y = (_between(random, -RADIUS * GRID, RADIUS * GRID) / GRID for _ in range(2))
        if x * x + 1.7 * y * y <= RADIUS * RADIUS:
            return RADIUS + x, RADIUS + y


def _has_room(planet: Planet, others: Sequence[Planet]) -> bool:
    return all(math.dist((planet.x, planet.y), (other.x, other.y)) >= SPACING for other in others)
