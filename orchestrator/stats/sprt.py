"""Is a candidate stronger? The pentanomial sequential probability ratio test, in logistic Elo.

A map is played twice with seats swapped, and such pairs are counted by the candidate's points: 0, ½, 1, 1½ or 2.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from math import log, log10

from games.errors import InputError

ERROR_RATE = 0.05
THRESHOLD = log((1 - ERROR_RATE) / ERROR_RATE)
VALUES = (0.0, 0.25, 0.5, 0.75, 1.0)
EMPTY_BUCKET = 0.001
MAX_BOUND = 500
Z_STOPPED = 2.5
"""A test stops when the evidence is at an extreme, so its interval needs this many standard errors to cover 95%."""
NARROW_ELO = 20
"""An interval narrower than this is given to a tenth of a point."""
MAX_ELO = 1200
"""An unbeaten bot's interval has no upper end, and JSON has no infinity."""

Counts = tuple[int, ...]


class Verdict(StrEnum):
    STRONGER = "stronger"
    NOT_STRONGER = "not stronger"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Bounds:
    """A gain of `elo0` is called stronger 5% of the time at most, and a gain of `elo1` is missed as rarely."""

    elo0: float = 0.0
    elo1: float = 50.0

    def __post_init__(self) -> None:
        if not -MAX_BOUND <= self.elo0 < self.elo1 <= MAX_BOUND:
            raise InputError(
                f"elo0 must be below elo1, and both between -{MAX_BOUND} and {MAX_BOUND}. "
                f"They are {self.elo0:g} and {self.elo1:g}."
            )


@dataclass
class Evidence:
    """A test so far. Add pairs in schedule order: short games finish first, and are no fair sample."""

    bounds: Bounds = Bounds()
    counts: Counts = (0, 0, 0, 0, 0)
    trail: list[float] = field(default_factory=list)
    """The LLR after each pair."""

    def add(self, points: float) -> None:
        self.counts = tuple(count + (bucket == round(2 * points)) for bucket, count in enumerate(self.counts))
        self.trail.append(llr(self.counts, self.bounds))

    @property
    def games(self) -> int:
        return 2 * sum(self.counts)

    @property
    def llr(self) -> float:
        return self.trail[-1] if self.trail else 0.0

    @property
    def verdict(self) -> Verdict:
        if abs(self.llr) < THRESHOLD:
            return Verdict.UNDECIDED
        return Verdict.STRONGER if self.llr > 0 else Verdict.NOT_STRONGER


def weigh(pairs: Iterable[float], bounds: Bounds) -> Evidence:
    """Takes the candidate's points in each pair, and no more of them than a verdict needs."""
    evidence = Evidence(bounds)
    for points in pairs:
        evidence.add(points)
        if evidence.verdict != Verdict.UNDECIDED:
            break
    return evidence


@lru_cache(maxsize=4096)
def llr(counts: Counts, bounds: Bounds) -> float:
    """The log-likelihood ratio of `elo1` to `elo0`."""
    return _log_likelihood(counts, score_at(bounds.elo1)) - _log_likelihood(counts, score_at(bounds.elo0))


def score_at(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float, games: int) -> float:
    """A clean sweep counts as if one more game had been drawn, which keeps it finite."""
    least = max(0.5 / (games + 1), score_at(-MAX_ELO))
    score = min(max(score, least), 1 - least)
    return 400 * log10(score / (1 - score))


def estimate(counts: Counts, z: float = Z_STOPPED) -> tuple[float, tuple[float, float]]:
    """The gain in Elo and its 95% likelihood interval, which unlike a normal one stays wide when all pairs agree.

    For a number of games that was fixed beforehand, pass `scores.Z_95`.
    """
    pairs = sum(counts)
    if not pairs:
        return 0.0, (-MAX_ELO, MAX_ELO)
    elo = elo_of(sum(count * value for count, value in zip(counts, VALUES, strict=True)) / pairs, 2 * pairs)

    def end(inside: float, outside: float) -> float:
        for _ in range(24):
            middle = (inside + outside) / 2
            if -2 * _log_likelihood(counts, score_at(middle)) < z**2:
                inside = middle
            else:
                outside = middle
        return round(inside, 2)

    return elo, (end(elo, -MAX_ELO), end(elo, MAX_ELO))


def in_words(evidence: Evidence, new: str, old: str) -> str:
    elo, (low, high) = estimate(evidence.counts)
    if not evidence.games:
        return "No pair of games was finished, so there is no verdict."
    if high >= MAX_ELO or low <= -MAX_ELO:
        size = f"at least {low:+.0f} Elo" if high >= MAX_ELO else f"at most {high:+.0f} Elo"
        size += " (95% interval)"
    else:
        digits = 1 if high - low < NARROW_ELO else 0
        size = f"{elo:+.{digits}f} Elo (95% interval {low:+.{digits}f} to {high:+.{digits}f})"
    measured = f"{size} over {evidence.games:,} games."
    if evidence.verdict == Verdict.STRONGER:
        return f"{new} is stronger than {old}: {measured}"
    if evidence.verdict == Verdict.UNDECIDED:
        return f"It is undecided whether {new} is stronger than {old}: {measured}"
    caveat = (
        f"A gain of less than {evidence.bounds.elo1:g} Elo could have been missed." if high > 0 else "It is weaker."
    )
    return f"{new} is not stronger than {old}: {measured} {caveat}"


def _log_likelihood(counts: Counts, mean: float) -> float:
    """Of the likeliest distribution with this mean, less that of the observed one: Σ n ln(p/q), p = q / (1 + λf)."""
    weights = [count or EMPTY_BUCKET for count in counts]
    offsets = [value - mean for value in VALUES]
    multiplier = _multiplier(weights, offsets)
    return -sum(weight * log(1 + multiplier * offset) for weight, offset in zip(weights, offsets, strict=True))


def _multiplier(weights: Sequence[float], offsets: Sequence[float]) -> float:
    """Solves Σ n f / (1 + λf) = 0. Newton's method inside a shrinking bracket, so that it always ends, and finitely."""
    low = -1 / offsets[-1]
    high = -1 / offsets[0]
    guess = 0.0
    for _ in range(100):
        value = slope = 0.0
        for weight, offset in zip(weights, offsets, strict=True):
            term = offset / (1 + guess * offset)
            value += weight * term
            slope += weight * term * term
        if value * value < 1e-14 * slope:
            break
        low, high = (guess, high) if value > 0 else (low, guess)
        step = guess + value / slope
        guess = step if low < step < high else (low + high) / 2
    return guess
