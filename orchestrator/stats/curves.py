"""Learning curves: a bot's score as the rounds go by."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate


class Form(StrEnum):
    CUMULATIVE = "cumulative"
    ROLLING = "rolling"
    PER_ROUND = "round"


def curve(points: Sequence[float], games: Sequence[int], form: Form, window: int = 1) -> list[float | None]:
    """The score at each round, from each round's points and games. None where no game falls in the span."""
    span = {Form.CUMULATIVE: len(games), Form.ROLLING: window, Form.PER_ROUND: 1}[form]
    earned, played = [0.0, *accumulate(points)], [0, *accumulate(games)]
    scores: list[float | None] = []
    for end in range(1, len(played)):
        start = max(0, end - span)
        count = played[end] - played[start]
        scores.append((earned[end] - earned[start]) / count if count else None)
    return scores


def gain(points: Sequence[float], games: Sequence[int], window: int) -> float | None:
    """The score in the last `window` rounds played, less that in the first. None until the two do not overlap."""
    rounds = [(earned, count) for earned, count in zip(points, games, strict=True) if count]
    if len(rounds) < 2 * window:
        return None
    first, last = (
        sum(earned for earned, _ in span) / sum(count for _, count in span)
        for span in (rounds[:window], rounds[-window:])
    )
    return last - first
