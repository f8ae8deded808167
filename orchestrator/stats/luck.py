"""How much of a result is luck, from matches between copies of one bot, where nothing else can part them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean

from orchestrator.stats.scores import Z_95


@dataclass(frozen=True)
class Luck:
    matches: int
    seats: int
    worst: float
    best: float
    """The lowest and highest APS of any copy in any match. With no luck, all would be 50."""
    margin: float
    """One match's APS is within this of the truth 95% of the time."""
    matches_for_one_point: int
    """So many narrow that margin to one point."""


def luck_of(matches: Sequence[Sequence[float]]) -> Luck:
    """Takes each match's scores."""
    taken = [_aps(scores, seat) for scores in matches for seat in range(len(scores))]
    margin = Z_95 * sqrt(fmean((aps - 50) ** 2 for aps in taken))
    return Luck(len(matches), len(matches[0]), min(taken), max(taken), min(margin, 50), max(ceil(margin**2), 1))


def _aps(scores: Sequence[float], seat: int) -> float:
    own = max(scores[seat], 0)
    others = [max(score, 0) for at, score in enumerate(scores) if at != seat]
    return fmean(100 * own / (own + other) if own + other else 50 for other in others)
