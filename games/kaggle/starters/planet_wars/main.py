"""Each planet with enough ships sends half of them to the weakest planet that is not ours."""

from collections import namedtuple

Planet = namedtuple("Planet", "id x y owner ships growth")


def agent(observation, configuration):
    planets = [Planet(*row) for row in observation.planets]
    others = [planet for planet in planets if planet.owner != observation.player]
    if not others:
        return []
    target = min(others, key=lambda planet: planet.ships)
    mine = [planet for planet in planets if planet.owner == observation.player]
    return [[home.id, target.id, home.ships // 2] for home in mine if home.ships >= 20]
