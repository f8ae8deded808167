"""A rush takes a few cheap planets, waits for its moment, and then attacks with everything for the rest of the game."""

from __future__ import annotations

from collections import namedtuple

from planetwars import ENEMY, ME, NOBODY, Forecast, Game, Planet

HORIZON = 30

Rush = namedtuple("Rush", "planets strikes_on")
RUSHES = {
    "all-in": Rush(planets=1, strikes_on=1),
    "two-planet": Rush(planets=2, strikes_on=4),
    "three-planet": Rush(planets=3, strikes_on=12),
    "five-planet": Rush(planets=5, strikes_on=20),
    "late": Rush(planets=9, strikes_on=35),
}


def play(game: Game, rush: Rush) -> None:
    futures = {planet: game.forecast(planet, HORIZON) for planet in game.planets}
    for source in game.owned_by(ME):
        while order := next_order(game, rush, source, futures):
            game.send(source, *order)
            for planet in (source, order[0]):
                futures[planet] = game.forecast(planet, HORIZON)


def next_order(game: Game, rush: Rush, source: Planet, futures: dict[Planet, Forecast]) -> tuple[Planet, int] | None:
    spare = futures[source].spare()
    if not spare:
        return None
    in_range = [(planet, trip) for planet in source.neighbours if (trip := source.distance[planet.id]) < HORIZON]
    if game.turn < rush.strikes_on and sum(future.owners[-1] == ME for future in futures.values()) < rush.planets:
        unowned = [(planet, trip) for planet, trip in in_range if futures[planet].owners[-1] == NOBODY]
        if unowned:
            planet, trip = min(unowned, key=lambda pair: pair[1] + pair[0].ships / (pair[0].growth + 0.1))
            if (need := futures[planet].need(trip)) <= spare:
                return planet, need
    for planet, trip in in_range:
        future = futures[planet]
        if future.owners[-1] != ENEMY or future.owners[trip - 1] == NOBODY:
            continue
        if planet.owner == ME or (game.turn >= rush.strikes_on and future.need(trip) <= spare):
            return planet, spare
    if game.turn >= rush.strikes_on and (enemy := source.nearest(ENEMY)):
        # Nothing falls to this planet alone, so its ships join those at the front.
        front = enemy.nearest(ME)
        if front is not source:
            return front, spare
        if rush.planets == 1:
            return enemy, spare
    return None
