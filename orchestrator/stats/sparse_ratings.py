"""The fit of ratings.py for a large field, in which each bot has met few of the others.

The ratings are the same. The exact intervals need the inverse of a matrix with a row for each bot, so they are
estimated from seeded samples instead: Sidén and others' Rao-Blackwellised Monte Carlo.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Places = NDArray[np.integer[Any]]

SETTLED = 1e-7
"""The fit ends when no strength would move by more than this."""
SAMPLES = 64
SAMPLES_AT_ONCE = 16


def most_likely(
    first: Places, second: Places, points: Floats, games: Floats, precision: float, start: Floats
) -> tuple[Floats, Floats]:
    """Each bot's strength, and its variance about the field's average. Give each pair once, with the first's points."""
    count = len(start)

    def cost(strength: Floats) -> float:
        lead = strength[first] - strength[second]
        return float((games * np.logaddexp(0, lead) - points * lead).sum() + precision * np.square(strength).sum() / 2)

    strength = start
    while True:
        expected = (1 + np.tanh((strength[first] - strength[second]) / 2)) / 2
        surplus = points - games * expected
        slope = np.bincount(first, surplus, count) - np.bincount(second, surplus, count) - precision * strength
        weights = games * expected * (1 - expected)
        links = sparse.csr_array((weights, (first, second)), shape=(count, count))
        links = links + links.T
        diagonal = links.sum(axis=1) + precision
        step = _solve(links, diagonal, slope[:, None], 1e-3)[:, 0]
        if np.abs(step).max() <= SETTLED:
            return strength + step, _variance(links, diagonal, precision)
        # Lopsided records can make a long step overshoot. What a short one gains is lost in the cost's rounding.
        if np.abs(step).max() > 0.01:
            before = cost(strength)
            while np.abs(step).max() > 0.01 and cost(strength + step) >= before:
                step /= 2
        strength = strength + step


def _variance(links: Any, diagonal: Floats, precision: float) -> Floats:
    """A bot's variance if its opponents' strengths were known, which is exact, plus that of where they put it."""
    count = len(diagonal)
    chance = np.random.default_rng(0)
    pairs = sparse.triu(links).tocoo()
    numbers = np.arange(pairs.nnz)
    roots = np.sqrt(pairs.data).astype(np.float32)
    ends = (np.concatenate([pairs.row, pairs.col]), np.concatenate([numbers, numbers]))
    incidence = sparse.csc_array((np.concatenate([roots, -roots]), ends), shape=(count, pairs.nnz))
    links = links.astype(np.float32)
    squares = np.zeros(count)
    for _ in range(SAMPLES // SAMPLES_AT_ONCE):
        # The covariance of this noise is the curvature, so that of the solution is the curvature's inverse.
        noise = incidence @ _signs(chance, pairs.nnz) + precision**0.5 * _signs(chance, count)
        sample = _solve(links, diagonal.astype(np.float32), noise - noise.mean(axis=0), 3e-3)
        squares += np.square(links @ sample).sum(axis=1)
    # Games say nothing about the level of the whole field, so its uncertainty is taken out.
    level = (1 - np.square(1 - precision / diagonal)) / (precision * count)
    variance: Floats = 1 / diagonal + squares / SAMPLES / np.square(diagonal) - level
    # With very many games, the samples' rounding could take it below what is certain.
    return np.maximum(variance, (1 - 1 / count) ** 2 / diagonal)


def _signs(chance: np.random.Generator, rows: int) -> NDArray[np.float32]:
    return (2 * chance.integers(0, 2, (rows, SAMPLES_AT_ONCE), np.int8) - 1).astype(np.float32)


def _solve(links: Any, diagonal: NDArray[Any], wanted: NDArray[Any], tolerance: float) -> NDArray[Any]:
    """Conjugate gradients on `diagonal` less `links`, for all columns at once. SciPy's take one at a time."""
    scale = diagonal[:, None]
    tiny = np.finfo(wanted.dtype).tiny
    found = np.zeros_like(wanted)
    left = wanted.copy()
    direction = left / scale
    size = np.einsum("ij,ij->j", left, direction)
    small_enough = size * tolerance**2
    for _ in range(10 * len(diagonal)):
        if (size <= small_enough).all():
            break
        pushed = scale * direction - links @ direction
        length = size / np.maximum(np.einsum("ij,ij->j", direction, pushed), tiny)
        found += length * direction
        left -= length * pushed
        scaled = left / scale
        before = size
        size = np.einsum("ij,ij->j", left, scaled)
        direction = scaled + size / np.maximum(before, tiny) * direction
    return found
