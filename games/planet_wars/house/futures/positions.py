"""The futures of all the planets, and how good they look under a full attack.

A position's score is the growth that we collect up to the horizon, less the opponent's, less a price for the ships
spent on unowned planets. Each planet is judged as if both sides sent it every ship that they can spare.
"""

from collections.abc import Sequence

from futures import Events, Future
from planetwars import ENEMY, ME, Game
from timelines import timelines

LAST_TURN = 200
HORIZON = 22
# An unowned planet is worth its garrison if it pays that back within this many turns. As the game settles, slower
# ones become worth having, and sooner for the side that would lose if nothing changed.
PAYBACK = 48
PATIENCE_AHEAD = 3
PATIENCE_BEHIND = 4
# The same ships cannot take every planet that a full attack would, so only the best such chance counts for much.
BEST_CHANCE = 0.28
OTHER_CHANCES = 0.12
# What a turn in flight costs a ship, which cannot be called back.
FLIGHT = 0.007
RAID = 0.025

Order = tuple[int, int, int, int]  # Turns from now, source, destination, ships.


class Board:
    """What all the positions of one player's search share."""

    def __init__(self, game: Game, player: int) -> None:
        other = ME + ENEMY - player
        left = LAST_TURN + 1 - game.turn if game.turn <= LAST_TURN else LAST_TURN
        horizon = min(HORIZON, left)
        most = sum(planet.ships + 3 * horizon * planet.growth for planet in game.planets)
        most += sum(fleet.ships for fleet in game.fleets)
        self.time = timelines(horizon, most.bit_length() + 3)
        self.planets = game.planets
        self.delays = [[trip * self.time.width for trip in planet.distance] for planet in game.planets]
        for number, delays in enumerate(self.delays):
            delays[number] = self.time.offset[0] + self.time.width  # A planet does not reinforce itself.
        events: list[Events] = [{} for _ in game.planets]
        for fleet in game.fleets:
            if fleet.turns_left <= horizon:
                ours, theirs, _ = events[fleet.destination].get(fleet.turns_left, (0, 0, 0))
                landing = (ours + fleet.ships, theirs) if fleet.owner == player else (ours, theirs + fleet.ships)
                events[fleet.destination][fleet.turns_left] = (*landing, 0)
        sides = {player: 1, other: -1}
        self.futures = [
            Future(self.time, planet.growth, sides.get(planet.owner, 0), planet.ships, events[planet.id])
            for planet in game.planets
        ]
        lead = game.total_ships(player) - game.total_ships(other)
        lead += sum(future.side * future.growth * left - future.paid for future in self.futures)
        self.price = horizon / min(left, PAYBACK + game.turn * (PATIENCE_AHEAD if lead > 0 else PATIENCE_BEHIND))
        # They may attack what is ours this very turn, but can answer a new attack of ours only on the next.
        self.exposed = [future.side == 1 or future.side_now == 1 for future in self.futures]
        self.work = 0  # Planets judged so far.

    def start(self) -> "Position":
        pressure = [0] * len(self.futures)
        for number, future in enumerate(self.futures):
            pressure = self.spread(pressure, number, future.side, future.surplus)
        return Position(self, self.futures, pressure, (), 0)

    def spread(self, pressure: list[int], source: int, side: int, surplus: int, before: int = 0) -> list[int]:
        """Add the change in one planet's surplus to the pressure on all the others."""
        if surplus == before:
            return pressure
        # Our own help is counted two turns late, so that a threat made good is worth more than one held back.
        later = self.time.until[2 if side > 0 else 1]
        change = side * ((surplus & later) - (before & later))
        delays = self.delays[source]
        if side > 0:
            return [line + (change >> delay) for line, delay in zip(pressure, delays)]
        at_once = before - surplus
        return [
            line + ((at_once if exposed else change) >> delay)
            for line, delay, exposed in zip(pressure, delays, self.exposed)
        ]


class Position:
    __slots__ = ("board", "futures", "orders", "pressure", "score", "travel")

    def __init__(
        self, board: Board, futures: list[Future], pressure: list[int], orders: tuple[Order, ...], travel: float
    ) -> None:
        self.board = board
        self.futures = futures
        self.pressure = pressure
        self.orders = orders
        self.travel = travel
        board.work += len(futures)
        score = -travel
        best_chance = 0
        for future, line in zip(futures, pressure):
            if future.side:
                swing = future.growth * (future.held_in_full_attack(line) - future.held)
                if swing > best_chance:
                    best_chance = swing
                score += future.growth * future.held + (OTHER_CHANCES * swing if swing > 0 else swing)
            score -= board.price * future.paid
        self.score = score + (BEST_CHANCE - OTHER_CHANCES) * best_chance

    def after(self, orders: Sequence[Order], side: int = 1, free: bool = False) -> "Position":
        """With these orders of one side added. `free` waives the cost of their flight."""
        board = self.board
        futures = self.futures.copy()
        pressure = self.pressure
        travel = self.travel
        changes: dict[int, list[tuple[int, int, int, int]]] = {}
        for turn, source, destination, ships in orders:
            trip = board.planets[source].distance[destination]
            changes.setdefault(source, []).append((turn, 0, 0, side * ships))
            landing = (ships, 0) if side > 0 else (0, ships)
            changes.setdefault(destination, []).append((turn + trip, *landing, 0))
            if side > 0 and not free:
                travel += ships * trip * (RAID if futures[destination].side_now < 0 else FLIGHT)
        for number, change in changes.items():
            old = futures[number]
            new = futures[number] = old.plus(change)
            if new.side == old.side:
                pressure = board.spread(pressure, number, new.side, new.surplus, old.surplus)
            else:
                pressure = board.spread(pressure, number, old.side, 0, old.surplus)
                pressure = board.spread(pressure, number, new.side, new.surplus)
        return Position(board, futures, pressure, (*self.orders, *orders) if side > 0 else self.orders, travel)


def score_of(position: Position) -> float:
    return position.score
