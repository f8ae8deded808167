"""Steps, which each aim at one planet, and the moves that are made of them."""

from collections.abc import Iterator

from positions import Order, Position


def steps(position: Position, target: int, start: int = 0) -> Iterator[list[Order]]:
    """Ways to meet a planet's need from the surplus of others, with no ship leaving before turn `start`."""
    board, futures = position.board, position.futures
    time, future, p = board.time, futures[target], board.p
    needs, wanted = future.needs()
    if not wanted:
        return
    delays, distance = board.delays[target], board.planets[target].distance
    sources = [other.id for other in board.planets[target].neighbours if futures[other.id].side > 0]
    if not sources:
        return
    usable = time.until[start]
    supplies = [(futures[source].surplus & usable) >> delays[source] for source in sources]
    supply = sum(supplies)
    possible = (supply - needs + time.bias) & wanted
    if not possible:
        return
    soonest = time.first(possible)
    turns = {soonest + wait for wait in p.TIMES}
    if future.side_now == 0 and future.first_side < 0:
        turns.add(future.first_turn + 1)  # Let them pay for it, then steal it.
    if future.side == 0 and (alone := (supplies[0] - needs + time.bias) & wanted):
        turns.add(time.first(alone))
    landings = [
        (turn, time.at(needs, turn))
        for turn in sorted(turns)
        if turn <= time.horizon and possible & time.signs[turn] & ~time.signs[turn + 1]
    ]
    if future.side < 0 and p.ALLIN:
        # Enough to beat whatever help they can bring in time.
        later = time.until[1]
        helpers = [number for number, other in enumerate(futures) if other.side < 0]
        defended = needs + sum((futures[number].surplus & later) >> delays[number] for number in helpers)
        if certain := (supply - defended + time.bias) & wanted:
            turn = time.first(certain)
            landings += [(turn, time.at(defended, turn)), (turn, time.at(supply, turn))]
        if p.ALLIN > 1:
            landings.append((soonest, time.at(supply, soonest)))
    seen = []
    for turn, need in landings:
        for order in (1, -1) if p.REAR else (1,):
            orders, left = [], need
            for source, line in zip(sources[::order], supplies[::order], strict=False):
                if ships := min(left, time.at(line, turn)):
                    orders.append((turn - distance[source], source, target, ships))
                    left -= ships
                    if not left:
                        break
            if orders and orders not in seen:
                seen.append(orders)
                yield orders


def best_step(position: Position, target: int, start: int) -> Position | None:
    """The position after the best step for this planet, if any step is better than none."""
    best = position
    for step in steps(position, target, start):
        after = position.after(step)
        future = after.futures[target]
        if future.side < 0 and future.since > step[0][0] + position.board.planets[target].distance[step[0][1]]:
            # Fleets already in flight take it back, so see whether we can meet those too.
            after = max([after, *map(after.after, steps(after, target, start))], key=score_of)
        if after.score > best.score:
            best = after
    return None if best is position else best


def score_of(position: Position) -> float:
    return position.score


def moves(position: Position, start: int = 0) -> list[Position]:
    """Combinations of the most promising steps, best first."""
    p = position.board.p
    firsts = {}
    for target in range(len(position.futures)):
        if after := best_step(position, target, start):
            firsts[target] = after

    def yield_per_ship(target: int) -> float:
        after = firsts[target]
        return (after.score - position.score) / sum(order[3] for order in after.orders[len(position.orders) :])

    by_gain = sorted(firsts, key=lambda target: -firsts[target].score)
    by_yield = sorted(firsts, key=yield_per_ship, reverse=True)
    sequences = [by_gain, by_yield]
    sequences += [[first, *(t for t in by_yield if t != first)] for first in by_gain[: p.STARTS] if p.STARTS > 1]
    found = {frozenset(position.orders): position}
    for sequence in dict.fromkeys(map(tuple, sequences)):
        if sequence:
            move = firsts[sequence[0]]
            for target in sequence[1:]:
                move = best_step(move, target, start) or move
            found[frozenset(move.orders)] = move
    return sorted(found.values(), key=score_of, reverse=True)


def redistribute(position: Position) -> Position:
    """Send idle ships to planets in danger, or else towards the enemy, wherever that is no worse than waiting."""
    board = position.board
    time, p = board.time, board.p
    enemies = [number for number, future in enumerate(position.futures) if future.side < 0]
    if not enemies:
        return position
    ours = [planet for planet in board.planets if position.futures[planet.id].side > 0]
    front = {}
    for planet in ours:
        trips = [planet.distance[enemy] for enemy in enemies]
        front[planet] = min(trips) + 0.1 * sum(trips) / len(trips)
    weak = (
        [
            planet
            for planet in ours
            if position.futures[planet.id].held_in_full_attack(position.pressure[planet.id])
            < position.futures[planet.id].held
        ]
        if p.BOLSTER
        else []
    )
    for source in sorted(ours, key=front.__getitem__, reverse=True):
        ships = time.at(position.futures[source.id].surplus, 0)
        if not ships:
            continue
        trips = source.distance
        open_ = [
            other
            for other in ours
            if other is not source and position.futures[other.id].since <= trips[other.id] <= time.horizon
        ]
        ahead = [
            other
            for other in open_
            if front[other] < front[source]
            and trips[other.id] < front[source]
            and trips[other.id] + front[other] <= p.DETOUR * front[source] + 1
        ]
        best = position
        if ahead:
            hop = min(ahead, key=lambda other: p.HOP * trips[other.id] + front[other] + 0.01 * trips[other.id])
            for part in (ships, ships // 2):
                if part:
                    after = position.after([(0, source.id, hop.id, part)], free=True)
                    if after.score >= position.score - p.SLACK - 1e-9:
                        best = after
                        break
        for other in sorted((other for other in open_ if other in weak), key=lambda other: trips[other.id])[
            : p.BOLSTER
        ]:
            for part in (ships, ships // 2):
                if part:
                    after = position.after([(0, source.id, other.id, part)])
                    if after.score > best.score + 1e-9:
                        best = after
        position = best
    return position
