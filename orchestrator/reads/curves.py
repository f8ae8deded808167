"""Each bot's points round by round, from which its learning curve is drawn."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil

from django.db.models import F, Max, Sum

from orchestrator.reads.competitions import MapName, Scope
from orchestrator.stats import curves
from orchestrator.stats.curves import Form

MOST_POINTS = 120
"""In a longer stage, each point of a curve stands for several rounds."""


@dataclass(frozen=True)
class History:
    rounds: list[int]
    """The last round that each point stands for."""
    step: int
    """Rounds to a point."""
    cycle: int
    """The rounds that it takes to play every map: the usual rolling window."""
    points: dict[str, list[float]]
    """By handle, so that a bot's versions on a ladder make one curve."""
    games: dict[str, list[int]]

    def curve(self, handle: str, form: Form, window: int | None = None) -> list[float | None]:
        if handle not in self.games:
            return [None] * len(self.rounds)
        return curves.curve(self.points[handle], self.games[handle], form, ceil((window or self.cycle) / self.step))


def history(scope: Scope, on: MapName | None = None, step: int | None = None) -> History:
    last = scope.sight.rounds(scope.row).filter(done__gt=0).aggregate(last=Max("number", default=0))["last"]
    step = step or max(ceil(last / MOST_POINTS), 1)
    tallies = scope.sight.round_tallies(scope.row)
    if on:
        tallies = tallies.filter(map=on.key)
    rows = (
        tallies.annotate(point=(F("round__number") - 1) / step)
        .values_list("entry", "point")
        .annotate(Sum("points"), Sum("pairs"))
    )

    length = ceil(last / step)
    points: dict[str, list[float]] = defaultdict(lambda: [0.0] * length)
    games: dict[str, list[int]] = defaultdict(lambda: [0] * length)
    for entry, point, halves, pairs in rows:
        # A result can land between two queries.
        if point < length and entry in scope.players:
            points[scope.players[entry].handle][point] += halves / 2
            games[scope.players[entry].handle][point] += pairs
    rounds = [min(step * (point + 1), last) for point in range(length)]
    return History(rounds, step, max(len(scope.maps), 1), dict(points), dict(games))
