"""Mean scores in a solo stage. They are read from the seats: a score may be any float, and tallies are integers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum

from django.db.models import Avg, Count, Min

from orchestrator.models import Match, Seat

from .scope import MapName, Scope

SOLO_ORDER = (
    "Ordered by mean score, highest first. Every bot has the same maps and seeds. A game that ends without a score "
    "counts as 0, or as the lowest score on its map if that is less. Bots with equal means share a rank."
)
DIGITS = 12
"""Means are rounded to so many significant digits, so that the order of a sum cannot split a tie."""


@dataclass(frozen=True)
class MeanScores:
    overall: Mapping[int, float]
    """By entry."""
    by_map: Mapping[tuple[int, int], float]
    """By entry and map's key."""


def mean_scores(scope: Scope, on: MapName | None = None) -> MeanScores:
    matches = scope.sight.matches(scope.row).filter(state=Match.State.DONE)
    seats = Seat.objects.filter(match__in=matches.filter(map=on.key) if on else matches)
    grouped = seats.values_list("entry", "match__map").order_by()
    rows = list(grouped.annotate(Count("pk"), Count("score"), Avg("score", default=0.0), Min("score", default=0.0)))
    floors: dict[int, float] = defaultdict(float)
    for _, map_key, *_, lowest in rows:
        floors[map_key] = min(floors[map_key], lowest)

    by_map = {}
    parts = defaultdict(list)
    for entry, map_key, games, scored, mean, _ in rows:
        there = mean * (scored / games) + floors[map_key] * (1 - scored / games)
        by_map[entry, map_key] = _rounded(there)
        parts[entry].append((there, games))
    return MeanScores({entry: _weighted_mean(own) for entry, own in parts.items()}, by_map)


def _weighted_mean(parts: list[tuple[float, int]]) -> float:
    total = sum(games for _, games in parts)
    return _rounded(fsum(mean * (games / total) for mean, games in parts))


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")
