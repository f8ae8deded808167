"""Bradley-Terry ratings on the Elo scale, fitted to totals so that the order of games cannot matter."""

from collections.abc import ItemsView, Iterator, Mapping
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orchestrator.stats.scores import Z_95, Record

AVERAGE = 1500.0
ELO_PER_LOGIT = 400 / log(10)
PRIOR_ELO = 600.0
"""The spread of the normal prior. It keeps an unbeaten bot finite, and a few games outweigh it."""
PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2
DENSE_UP_TO = 500
"""Bots. A larger field is fitted sparsely."""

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


class Ratings(Mapping[int, Rating]):
    """Bot -> its rating, kept as arrays in the order of the bots' numbers."""

    def __init__(self, bots: ArrayLike = (), elos: ArrayLike = (), margins: ArrayLike = ()) -> None:
        self.bots = np.asarray(bots, np.int64)
        self.elos = np.asarray(elos, np.float64)
        self.margins = np.asarray(margins, np.float64)

    def __getitem__(self, bot: int) -> Rating:
        at = int(self.bots.searchsorted(bot))
        if at == len(self.bots) or self.bots[at] != bot:
            raise KeyError(bot)
        return Rating(float(self.elos[at]), float(self.margins[at]))

    def items(self) -> ItemsView[int, Rating]:
        """Several times faster than looking each up."""
        return dict(zip(self, map(Rating, self.elos.tolist(), self.margins.tolist()), strict=True)).items()

    def __iter__(self) -> Iterator[int]:
        return iter(self.bots.tolist())

    def __len__(self) -> int:
        return len(self.bots)


def fit(records: Mapping[tuple[int, int], Record]) -> Ratings:
    """Rate everyone who has played, from (bot, opponent) -> the bot's record. Give each pair both ways round."""
    played = [(*pair, one.wins, one.draws, one.losses) for pair, one in records.items() if pair[0] < pair[1]]
    return fit_results(np.array(played, np.int64).reshape(-1, 5))


def fit_results(results: NDArray[np.int64], last: Ratings | None = None, dense_up_to: int = DENSE_UP_TO) -> Ratings:
    """Each row is a bot, an opponent, and the bot's wins, draws and losses. A pair's rows are added up.

    The `last` answer only shortens the search.
    """
    results = results[results[:, 2:].any(axis=1)]
    if not len(results):
        return Ratings()
    bots, places = np.unique(results[:, :2].ravel(), return_inverse=True)
    first, second = places.reshape(-1, 2).T.copy()
    points = results[:, 2] + results[:, 3] / 2
    games = results[:, 2:].sum(axis=1, dtype=np.float64)
    if len(bots) <= dense_up_to:
        table = np.zeros((len(bots), len(bots)))
        np.add.at(table, (first, second), points)
        np.add.at(table, (second, first), games - points)
        strength, curvature = _most_likely(table)
        covariance = np.linalg.inv(curvature)
        # Games say nothing about the level of the whole field, so its uncertainty is taken out.
        variance = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    else:
        # Imported late, since SciPy adds 20 MB to a process.
        from orchestrator.stats.sparse_ratings import most_likely

        start = np.zeros(len(bots))
        if last:
            _, here, there = np.intersect1d(bots, last.bots, assume_unique=True, return_indices=True)
            start[here] = (last.elos[there] - AVERAGE) / ELO_PER_LOGIT
        strength, variance = most_likely(first, second, points, games, PRECISION, start)
    return Ratings(bots, AVERAGE + ELO_PER_LOGIT * strength, Z_95 * ELO_PER_LOGIT * np.sqrt(variance))


def _most_likely(points: Floats) -> tuple[Floats, Floats]:
    """Newton's method on the log posterior, which is concave. Returns its peak and its curvature there."""
    games = points + points.T

    def cost(strength: Floats) -> float:
        surprise = np.logaddexp(0, strength[None, :] - strength[:, None])
        return float((points * surprise).sum() + PRECISION * (strength @ strength) / 2)

    strength = np.zeros(len(points))
    while True:
        expected = (1 + np.tanh((strength[:, None] - strength[None, :]) / 2)) / 2
        slope = (points - games * expected).sum(axis=1) - PRECISION * strength
        weights = games * expected * (1 - expected)
        curvature = np.diag(weights.sum(axis=1) + PRECISION) - weights
        step = np.linalg.solve(curvature, slope)
        # Lopsided records can make a full step overshoot.
        before = cost(strength)
        while np.abs(step).max() > 1e-7 and cost(strength + step) >= before:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            return strength, curvature
        strength = strength + step
