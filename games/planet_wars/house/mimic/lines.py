"""A line from the book, fitted to our seat, compared with this game, and replayed in it."""

from __future__ import annotations

from collections import Counter

from planetwars import ENEMY, ME, Game

MEMORY = 0.9  # How much of last turn's evidence about the opponent still counts.
LOOK_AHEAD = 8


class Line:
    def __init__(self, record: dict, image: list[int]) -> None:
        """`image` gives, for each planet of the recorded game, the planet that plays its part in this one."""
        self.loser = record["loser"]
        self.ours, self.theirs = (
            [sorted((image[source], image[to], ships) for source, to, ships in turn) for turn in record[side]]
            for side in ("ours", "theirs")
        )
        self.held = [[image[planet] for planet in turn] for turn in record["held"]]
        self.exact = True  # Whether both sides have so far done just what was recorded.
        self._alike = self._seen = 0.0

    def observe(self, game: Game, our_orders: list[tuple[int, int, int]]) -> None:
        """Compare last turn with the record. A fleet with a trip of one turn is never shown, so it is left out."""
        turn = game.turn - 2
        planets = game.planets
        fresh = [fleet for fleet in game.fleets if fleet.owner == ENEMY and fleet.turns_left == fleet.trip - 1]
        real = Counter({(fleet.source, fleet.destination): fleet.ships for fleet in fresh})
        recorded = Counter({(a, b): ships for a, b, ships in self.theirs[turn] if planets[a].distance[b] > 1})
        self._alike = MEMORY * self._alike + sum((real & recorded).values())
        self._seen = MEMORY * self._seen + sum((real | recorded).values())
        self.exact = self.exact and real == recorded and sorted(our_orders) == self.ours[turn]

    def likeness(self) -> float:
        """From 0 to 1: the share of the opponent's recent ships that went where the loser's went."""
        return self._alike / self._seen if self._seen else 1.0

    def replay(self, game: Game) -> None:
        for source, destination, ships in self.ours[game.turn - 1]:
            source = game.planets[source]
            destination = game.planets[destination]
            game.send(source, destination, ships if self.exact else min(ships, game.forecast(source).spare()))
        if not self.exact:
            self._repair(game)

    def _repair(self, game: Game) -> None:
        """Go for any planet that the winner was about to hold, and that neither our fleets nor the record will win."""
        soon = slice(game.turn, game.turn + LOOK_AHEAD)
        still_to_come = {destination for turn in self.ours[soon] for _, destination, _ in turn}
        for number in self.held[: soon.stop][-1]:
            target = game.planets[number]
            future = game.forecast(target)
            if future.owners[-1] == ME or (number in still_to_come and target.owner != ME):
                continue
            for source in target.neighbours:
                if source.owner == ME and (trip := source.distance[number]) < len(future.owners):
                    need = future.need(trip) or future.need(future.owners.index(future.owners[-1], trip))
                    if need <= game.forecast(source).spare():
                        game.send(source, target, need)
                        break


def fit(records: list[dict], game: Game) -> list[Line]:
    """Lines won from our seat come first. The others serve too, seen in the mirror, if the map is symmetric."""
    homes = [planet.id for planet in game.owned_by(ME)]
    same = [planet.id for planet in game.planets]
    lines = [Line(record, same) for record in records if record["homes"] == homes]
    if image := mirror(game):
        lines += [Line(record, image) for record in records if record["homes"] != homes]
    return lines


def mirror(game: Game) -> list[int] | None:
    """Each planet's twin, under the half turn or the reflection that exchanges the two players."""
    places = [complex(planet.x, planet.y) for planet in game.planets]
    ours, theirs = (
        sum(places[planet.id] for planet in game.owned_by(owner)) / max(1, len(game.owned_by(owner)))
        for owner in (ME, ENEMY)
    )
    if ours == theirs:
        return None
    middle = (ours + theirs) / 2
    axis = (theirs - ours) / abs(theirs - ours)
    turned = [2 * middle - place for place in places]
    reflected = [middle - axis * ((place - middle) / axis).conjugate() for place in places]
    for moved in (turned, reflected):
        image = [number for spot in moved for number, place in enumerate(places) if abs(spot - place) < 1e-3]
        if len(image) == len(places):
            return image
    return None
