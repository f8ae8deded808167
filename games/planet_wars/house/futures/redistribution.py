"""Ships that a move leaves idle go towards the enemy, or to a planet in danger."""

from planetwars import Planet
from positions import Position

DETOUR = 1.33  # How much longer the way to the enemy may become.
SLACK = 1.5  # The score that we give up to have ships nearer the front.


def redistribute(position: Position) -> Position:
    planets = position.board.planets
    time = position.board.time
    futures = position.futures
    enemies = [number for number, future in enumerate(futures) if future.side < 0]
    if not enemies:
        return position
    front = {}
    weak = set()
    for planet, future, pressure in zip(planets, futures, position.pressure):
        if future.side > 0:
            trips = [planet.distance[enemy] for enemy in enemies]
            front[planet] = min(trips) + 0.1 * sum(trips) / len(trips)
            if future.held_in_full_attack(pressure) < future.held:
                weak.add(planet)
    for source in sorted(front, key=front.__getitem__, reverse=True):
        if ships := time.at(position.futures[source.id].surplus, 0):
            position = _send_on(position, source, ships, front, weak)
    return position


def _send_on(position: Position, source: Planet, ships: int, front: dict[Planet, float], weak: set[Planet]) -> Position:
    trips = source.distance
    horizon = position.board.time.horizon
    friends = [
        other
        for other in source.neighbours
        if other in front and position.futures[other.id].since <= trips[other.id] <= horizon
    ]
    ahead = [
        other
        for other in friends
        if max(front[other], trips[other.id]) < front[source]
        and trips[other.id] + front[other] <= DETOUR * front[source] + 1
    ]
    best = position
    parts = [part for part in (ships, ships // 2) if part]
    if ahead:
        hop = min(ahead, key=lambda other: 1.1 * trips[other.id] + front[other])
        forward = (position.after([(0, source.id, hop.id, part)], free=True) for part in parts)
        best = next((after for after in forward if after.score >= position.score - SLACK), position)
    if needy := next((other for other in friends if other in weak), None):
        for part in parts:
            if (after := position.after([(0, source.id, needy.id, part)])).score > best.score:
                best = after
    return best
