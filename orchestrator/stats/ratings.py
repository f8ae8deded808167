"""Bradley-Terry ratings on the Elo scale, fitted to totals so that the order of games cannot matter."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from orchestrator.stats.scores import Z_95, Record

AVERAGE = 1500.0
ELO_PER_LOGIT = 400 / log(10)
PRIOR_ELO = 600.0
"""The spread of the normal prior. It keeps an unbeaten bot finite, and a few games outweigh it."""

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Rating:
    elo: float
    margin: float
    """Half the width of the 95% interval, relative to the average of the field."""

    @property
    def low(self) -> float:
        return self.elo - self.margin

    @property
    def high(self) -> float:
        return self.elo + self.margin


def fit(records: Mapping[tuple[int, int], Record]) -> dict[int, Rating]:
    """Rate everyone who has played, from (bot, opponent) -> the bot's record. Give each pair both ways round."""
    played = {pair: record for pair, record in records.items() if record.games and pair[0] != pair[1]}
    bots = sorted({bot for pair in played for bot in pair})
    if not bots:
        return {}
    index = {bot: position for position, bot in enumerate(bots)}
    points = np.zeros((len(bots), len(bots)))
    for (bot, opponent), record in played.items():
        points[index[bot], index[opponent]] = record.points

    strength, curvature = _most_likely(points)
    covariance = np.linalg.inv(curvature)
    # Games say nothing about the level of the whole field, so its uncertainty is taken out.
    variance = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    return {
        bot: Rating(AVERAGE + ELO_PER_LOGIT * float(logit), Z_95 * ELO_PER_LOGIT * float(deviation))
        for bot, logit, deviation in zip(bots, strength, np.sqrt(variance), strict=True)
    }


def _most_likely(points: Floats) -> tuple[Floats, Floats]:
    """Newton's method on the log posterior, which is concave. Returns its peak and its curvature there."""
    games = points + points.T
    precision = (ELO_PER_LOGIT / PRIOR_ELO) ** 2

    def cost(strength: Floats) -> float:
        surprise = np.logaddexp(0, strength[None, :] - strength[:, None])
        return float((points * surprise).sum() + precision * (strength @ strength) / 2)

    strength = np.zeros(len(points))
    while True:
        expected = (1 + np.tanh((strength[:, None] - strength[None, :]) / 2)) / 2
        slope = (points - games * expected).sum(axis=1) - precision * strength
        weights = games * expected * (1 - expected)
        curvature = np.diag(weights.sum(axis=1) + precision) - weights
        step = np.linalg.solve(curvature, slope)
        # Lopsided records can make a full step overshoot.
        before = cost(strength)
        while np.abs(step).max() > 1e-7 and cost(strength + step) >= before:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            return strength, curvature
        strength = strength + step
