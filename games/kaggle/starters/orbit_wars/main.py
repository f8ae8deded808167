"""Each planet attacks the nearest one that it can take. It aims at where that is now, and ignores the sun."""

import math
from collections import namedtuple

Planet = namedtuple("Planet", "id owner x y radius ships production")


def agent(observation, configuration):
    planets = [Planet(*row) for row in observation.planets]
    moves = []
    for home in planets:
        weaker = [other for other in planets if other.owner != home.owner and other.ships + 5 < home.ships]
        if home.owner == observation.player and weaker:
            target = min(weaker, key=lambda other: math.hypot(other.x - home.x, other.y - home.y))
            angle = math.atan2(target.y - home.y, target.x - home.x)
            moves.append([home.id, angle, target.ships + 5])
    return moves
