"""Learning curves: a bot's score as the rounds go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from math import ceil, sqrt
from statistics import NormalDist

from orchestrator.stats.scores import Z_95

LEARNED_SHARE = 0.8
"""A bot has done most of its learning when it has made this share of its gain."""
WINDOWS_A_STAGE = 10
FALSE_DISCOVERY_RATE = 0.05


class Form(StrEnum):
    CUMULATIVE = "cumulative"
    ROLLING = "rolling"
    PER_ROUND = "round"


@dataclass(frozen=True)
class Learning:
    """Positions count from 0, in the sequences that were given."""

    early: float
    late: float
    early_ends: int
    late_starts: int
    is_clear: bool
    """The change is more than chance would explain, at the 95% level."""
    settled_at: int | None
    """For a clear gain, where the rolling score had first made most of it."""
    chance: float = 1.0
    """How likely a gain at least this large is for a bot that has not changed."""

    @property
    def gain(self) -> float:
        return self.late - self.early


def curve(points: Sequence[float], games: Sequence[int], form: Form, window: int = 1) -> list[float | None]:
    """The score at each round, from each round's points and games. None where no game falls in the span."""
    span = {Form.CUMULATIVE: len(games), Form.ROLLING: window, Form.PER_ROUND: 1}[form]
    earned = [0.0, *accumulate(points)]
    played = [0, *accumulate(games)]
    scores: list[float | None] = []
    for end in range(1, len(played)):
        start = max(0, end - span)
        count = played[end] - played[start]
        scores.append((earned[end] - earned[start]) / count if count else None)
    return scores


def learning_window(rounds: int, cycle: int) -> int:
    """A tenth of the rounds, in whole cycles of the maps. In a long stage, one cycle holds little but noise."""
    return cycle * max(ceil(rounds / WINDOWS_A_STAGE / cycle), 1)


def learning(points: Sequence[float], games: Sequence[int], window: int, opponents: int = 1) -> Learning | None:
    """Compares a bot's first `window` rounds with its last; with fewer than twice as many, the two halves.

    `games` counts pair results. Those against the `opponents` of one match are not independent, and make one trial.
    """
    played = [at for at, count in enumerate(games) if count]
    if len(played) < 2:
        return None
    # On one map, or on a ladder, a bot plays in only some of a window's rounds.
    size = min(max(round(window * len(played) / len(games)), 1), len(played) // 2)
    counts = [games[at] for at in played]
    earned = [points[at] for at in played]
    rolling = [score or 0.0 for score in curve(earned, counts, Form.ROLLING, size)]
    early = rolling[size - 1]
    late = rolling[-1]
    before = sum(counts[:size])
    after = sum(counts[-size:])
    overall = (early * before + late * after) / (before + after)
    error = sqrt(overall * (1 - overall) * opponents * (1 / before + 1 / after))
    clear = abs(late - early) > Z_95 * error
    chance = NormalDist().cdf((early - late) / error) if error else 1.0
    settled = None
    if clear and late > early:
        settled = next(
            played[at] for at in range(size, len(played)) if rolling[at] - early >= LEARNED_SHARE * (late - early)
        )
    return Learning(early, late, played[size - 1], played[-size], clear, settled, chance)


def beyond_chance(field: Sequence[Learning]) -> list[bool]:
    """Which gains are real. Of many bots some gain by luck, so this is the Benjamini–Hochberg procedure."""
    chances = sorted(each.chance for each in field)
    passing = [chance for at, chance in enumerate(chances, 1) if chance <= FALSE_DISCOVERY_RATE * at / len(field)]
    threshold = max(passing, default=-1.0)
    return [each.is_clear and each.chance <= threshold for each in field]
