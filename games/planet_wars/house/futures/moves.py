"""Steps, which each aim at one planet, and the moves that are made of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from positions import Order, Position, score_of


def steps(position: Position, target: int, start: int) -> Iterator[list[Order]]:
    """Ways to meet a planet's need from the surplus of others, with no ship leaving before turn `start`."""
    board = position.board
    futures = position.futures
    time = board.time
    future = futures[target]
    needs, wanted = future.needs()
    if not wanted:
        return
    delays = board.delays[target]
    distance = board.planets[target].distance
    sources = [other.id for other in board.planets[target].neighbours if futures[other.id].side > 0]
    supplies = [(futures[source].surplus & time.until[start]) >> delays[source] for source in sources]
    supply = sum(supplies)
    possible = (supply - needs + time.bias) & wanted
    if not possible:
        return
    turns = {time.first(possible)}
    if future.side_now == 0 and future.first_side < 0:
        turns.add(future.first_turn + 1)  # Let them pay for it, then steal it.
    if future.side == 0 and (alone := (supplies[0] - needs + time.bias) & wanted):
        turns.add(time.first(alone))
    landings = [
        (turn, time.at(needs, turn))
        for turn in sorted(turns)
        if turn <= time.horizon and possible & time.signs[turn] & ~time.signs[turn + 1]
    ]
    if future.side < 0:
        # Enough to beat whatever help they can bring in time, or else all that we have.
        helpers = [number for number, other in enumerate(futures) if other.side < 0]
        defended = needs + sum((futures[number].surplus & time.until[1]) >> delays[number] for number in helpers)
        if certain := (supply - defended + time.bias) & wanted:
            turn = time.first(certain)
            landings += [(turn, time.at(defended, turn)), (turn, time.at(supply, turn))]
    for turn, need in dict.fromkeys(landings):
        orders = []
        for source, line in zip(sources, supplies):
            if ships := min(need, time.at(line, turn)):
                orders.append((turn - distance[source], source, target, ships))
                need -= ships
        if orders:
            yield orders


def best_step(position: Position, target: int, start: int) -> Position | None:
    """The position after the best step for this planet, if any step is better than none."""
    best = position
    for step in steps(position, target, start):
        after = position.after(step)
        future = after.futures[target]
        (leaves, source, _, _) = step[0]
        if future.side < 0 and future.since > leaves + position.board.planets[target].distance[source]:
            # Fleets already in flight take it back, so see whether we can meet those too.
            after = max([after, *map(after.after, steps(after, target, start))], key=score_of)
        if after.score > best.score:
            best = after
    return None if best is position else best


def moves(position: Position, targets: Iterable[int], start: int = 0, variety: int = 0) -> list[Position]:
    """Combinations of the most promising steps, best first. Doing nothing is one of them.

    Steps are added greedily in a few orders: by gain, by gain for each ship, and starting with each of the `variety`
    best.
    """
    firsts = {target: after for target in targets if (after := best_step(position, target, start))}

    def yield_per_ship(target: int) -> float:
        after = firsts[target]
        return (after.score - position.score) / sum(order[3] for order in after.orders[len(position.orders) :])

    by_gain = sorted(firsts, key=lambda target: -firsts[target].score)
    by_yield = sorted(firsts, key=yield_per_ship, reverse=True)
    sequences = [by_gain, by_yield, *([first, *(t for t in by_yield if t != first)] for first in by_gain[:variety])]
    found = {frozenset(position.orders): position}
    for first, *rest in dict.fromkeys(map(tuple, sequences)) if firsts else ():
        move = firsts[first]
        for target in rest:
            move = best_step(move, target, start) or move
        found[frozenset(move.orders)] = move
    return sorted(found.values(), key=score_of, reverse=True)
