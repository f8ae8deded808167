"""Mean scores in a solo stage. They are read from the seats: a score may be any float, and tallies are integers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum

from django.db.models import Avg, Count

from orchestrator.models import Match, Seat

from .scope import MapName, Scope

SOLO_ORDER = (
    "Ordered by mean score, highest first. Every bot plays the same set of matches. Bots with equal means share a rank."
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
    by_map = {}
    parts = defaultdict(list)
    for entry, map_key, games, mean in grouped.annotate(Count("pk"), Avg("score", default=0.0)):
        by_map[entry, map_key] = _rounded(mean)
        parts[entry].append((mean, games))
    return MeanScores({entry: _weighted_mean(own) for entry, own in parts.items()}, by_map)


def _weighted_mean(parts: list[tuple[float, int]]) -> float:
    total = sum(games for _, games in parts)
    return _rounded(fsum(mean * (games / total) for mean, games in parts))


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")
