"""The futures of all the planets, and how good they look under a full attack."""

from futures import Events, Future
from planetwars import ENEMY, ME, Game
from timelines import timelines

LAST_TURN = 200

Order = tuple[int, int, int, int]  # Turns from now, source, destination, ships.


class P:
    HORIZON = 32
    PRICE = 0.8
    CHANCE = 0.5
    THREAT = 0.8
    SURPRISE = 1
    FLIGHT = 0.01
    DETOUR = 1.3
    SLACK = 0.0
    TIMES = (0,)
    STARTS = 1
    REAR = 0
    ALLIN = 1
    DEPTH = 0
    OPENING = 200
    MIX = 0.5
    BOLSTER = 1
    HOP = 1.0
    LATE = 0.0


class Board:
    """What all the positions of one search share."""

    def __init__(self, game: Game, player: int, p: type[P]) -> None:
        self.p = p
        left = LAST_TURN + 1 - game.turn
        horizon = min(p.HORIZON, left) if left > 0 else p.HORIZON
        most = sum(planet.ships + 3 * horizon * planet.growth for planet in game.planets)
        most += sum(fleet.ships for fleet in game.fleets)
        self.time = timelines(horizon, most.bit_length() + 3)
        self.price = max(p.PRICE, horizon / left) if left > 0 else p.PRICE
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
        sides = {player: 1, ME + ENEMY - player: -1}
        self.futures = [
            Future(self.time, planet.growth, sides.get(planet.owner, 0), planet.ships, events[planet.id])
            for planet in game.planets
        ]
        # They may attack what is ours this very turn, but can answer a new attack of ours only on the next.
        self.exposed = [future.side == 1 or future.side_now == 1 or not p.SURPRISE for future in self.futures]
        self.work = 0

    def start(self) -> "Position":
        pressure = [0] * len(self.futures)
        for number, future in enumerate(self.futures):
            pressure = self.spread(pressure, number, future.side, future.surplus)
        return Position(self, self.futures, pressure, (), 0)

    def spread(self, pressure: list[int], source: int, side: int, surplus: int, before: int = 0) -> list[int]:
        """Add the change in one planet's surplus to the pressure on all the others."""
        if surplus == before:
            return pressure
        later = self.time.until[1]
        change = side * ((surplus & later) - (before & later))
        delays = self.delays[source]
        if side > 0:
            return [line + (change >> delay) for line, delay in zip(pressure, delays, strict=False)]
        at_once = before - surplus
        return [
            line + ((at_once if exposed else change) >> delay)
            for line, delay, exposed in zip(pressure, delays, self.exposed, strict=False)
        ]


class Position:
    __slots__ = ("board", "flight", "futures", "orders", "pressure", "score")

    def __init__(
        self, board: Board, futures: list[Future], pressure: list[int], orders: tuple[Order, ...], flight: int
    ) -> None:
        self.board, self.futures, self.pressure, self.orders, self.flight = board, futures, pressure, orders, flight
        board.work += len(futures)
        p = board.p
        score = -p.FLIGHT * flight
        for future, line in zip(futures, pressure, strict=False):
            if future.side:
                swing = future.held_in_full_attack(line) - future.held
                if swing > 0:
                    swing *= p.CHANCE
                elif future.side_now > 0:
                    swing *= p.THREAT
                score += future.growth * (future.held + swing)
            score -= board.price * future.paid
        self.score = score

    def after(self, orders: list[Order] | tuple[Order, ...], side: int = 1, free: bool = False) -> "Position":
        board, futures, pressure, flight = self.board, self.futures.copy(), self.pressure, self.flight
        changes: dict[int, list[tuple[int, int, int, int]]] = {}
        for turn, source, destination, ships in orders:
            trip = board.planets[source].distance[destination]
            changes.setdefault(source, []).append((turn, 0, 0, side * ships))
            landing = (ships, 0) if side > 0 else (0, ships)
            changes.setdefault(destination, []).append((turn + trip, *landing, 0))
            if not free and side > 0:
                flight += ships * trip
        for number, change in changes.items():
            old = futures[number]
            new = futures[number] = old.plus(change)
            if new.side == old.side:
                pressure = board.spread(pressure, number, new.side, new.surplus, old.surplus)
            else:
                pressure = board.spread(pressure, number, old.side, 0, old.surplus)
                pressure = board.spread(pressure, number, new.side, new.surplus)
        return Position(board, futures, pressure, (*self.orders, *orders) if side > 0 else self.orders, flight)
