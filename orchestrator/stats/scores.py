"""Wins, draws and losses, and the score that they make."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Record:
    wins: int = 0
    draws: int = 0
    losses: int = 0

    def __add__(self, other: "Record") -> "Record":
        return Record(self.wins + other.wins, self.draws + other.draws, self.losses + other.losses)

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def score(self) -> float | None:
        """From 0 to 1, or None before the first game."""
        return self.points / self.games if self.games else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.points / self.games, self.games) if self.games else None


def wilson(score: float, games: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays wide for an unbeaten bot. Draws make it err on the wide side."""
    weight = Z_95**2 / games
    centre = (score + weight / 2) / (1 + weight)
    margin = Z_95 * sqrt(score * (1 - score) / games + weight / (4 * games)) / (1 + weight)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def total(records: Iterable[Record]) -> Record:
    wins = draws = losses = 0
    for record in records:
        wins += record.wins
        draws += record.draws
        losses += record.losses
    return Record(wins, draws, losses)
