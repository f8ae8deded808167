"""A whole Planet Wars bot in one file: each planet takes the nearest planet that it can afford."""

import math
import sys
from collections import namedtuple

Planet = namedtuple("Planet", "id x y owner ships growth")
ME = 1
ENEMY = 2


def orders(planets: list[Planet], heading_for: set[int]) -> list[str]:
    lines = []
    for source in (planet for planet in planets if planet.owner == ME):
        options = []
        for target in planets:
            turns = math.ceil(math.hypot(source.x - target.x, source.y - target.y))
            needed = target.ships + 1 + (target.growth * turns if target.owner == ENEMY else 0)
            if target.owner != ME and target.id not in heading_for and needed <= source.ships:
                options.append((turns, needed, target.id))
        if options:
            _, needed, target_id = min(options)
            heading_for.add(target_id)
            lines.append(f"{source.id} {target_id} {needed}")
    return lines


planets = []
heading_for = set()
for line in sys.stdin:
    kind, *fields = line.split() or [""]
    if kind == "P":
        planets.append(Planet(len(planets), float(fields[0]), float(fields[1]), *map(int, fields[2:])))
    elif kind == "F" and int(fields[0]) == ME:
        heading_for.add(int(fields[3]))
    elif kind == "go":
        print(*orders(planets, heading_for), "go", sep="\n", flush=True)
        planets = []
        heading_for = set()
