"""How a stage is marked: rules that give points, a weight, and the cost of being late. All of it is arithmetic."""

import math
from datetime import timedelta
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_POINTS = 10_000
MAX_RULES = 100
MAX_SCORE = 1e15


class MarkRule(BaseModel):
    """Points for reaching a score or a place. A bot gets those of every rule that it reaches."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    points: float = Field(gt=0, le=MAX_POINTS)
    score: float | None = Field(None, ge=-MAX_SCORE, le=MAX_SCORE)
    """A percentage; in a solo stage, the mean of the game's own scores."""
    against: str = Field("", max_length=200)
    """One of a gauntlet's references. Without it, the score is the whole stage's."""
    place: int | None = Field(None, ge=1, le=100_000)
    """Among the bots that can win."""
    zero_at: float | None = Field(None, ge=-MAX_SCORE, le=MAX_SCORE)
    """With it, a bot that falls short gets part of the points, down to none at this score or place."""

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.score is None) == (self.place is None):
            raise ValueError("A rule has either a `score` or a `place`")
        if self.place and self.against:
            raise ValueError("`against` goes with a `score`")
        if self.zero_at is not None and self.shortfall(self.zero_at) <= 0:
            raise ValueError("The score or place that gives no points must be worse than the one that gives all")
        return self

    def shortfall(self, reached: float) -> float:
        # Rounded, since 57 games of 100 are 56.99999999999999%.
        return reached - self.place if self.place else round((self.score or 0) - reached, 9)

    def points_for(self, reached: float | None) -> float:
        if reached is None:
            return 0
        if self.shortfall(reached) <= 0:
            return self.points
        if self.zero_at is None:
            return 0
        return self.points * max(0, 1 - self.shortfall(reached) / self.shortfall(self.zero_at))


class Scheme(BaseModel):
    """The `marks` table of a stage in a competition file, and the same from a form or the API."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    rules: list[MarkRule] = Field(min_length=1, max_length=MAX_RULES)
    weight: float | None = Field(None, gt=0, le=MAX_POINTS)
    """The marks that all the points are worth. Without it, a point is a mark."""

    @property
    def points(self) -> float:
        return sum(rule.points for rule in self.rules)

    @property
    def out_of(self) -> float:
        return round(self.weight or self.points, 2)

    def marks_for(self, points: float) -> float:
        return round(self.out_of * points / self.points, 2)

    def penalty(self, days: int, percent_a_day: float, earned: float) -> float:
        """Each day costs a share of what the stage is worth, until nothing is left."""
        return min(earned, round(self.out_of * days * percent_a_day / 100, 2))


def days_begun(lateness: timedelta) -> int:
    return max(0, math.ceil(lateness / timedelta(days=1)))
