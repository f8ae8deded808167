"""An entry's tallies added up, and its row in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from django.db.models import QuerySet, Sum

from orchestrator.models import EntryTally
from orchestrator.stats.melee import Measures
from orchestrator.stats.ratings import Rating
from orchestrator.stats.scores import Record, wilson
from orchestrator.stats.swiss import SwissScore

from .scope import Player


@dataclass(frozen=True)
class Totals:
    """Sums of `EntryTally`. A win is first place, and a draw first place shared with an opponent."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: int = 0
    pairs: int = 0
    crashes: int = 0
    timeouts: int = 0
    illegals: int = 0
    memory_overruns: int = 0
    turns: int = 0
    mean_turn_us: int = 0
    longest_turn_us: int = 0
    rounds_first: int = 0
    rounds_played: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def score(self) -> float | None:
        """From 0 to 1. With more than two seats, each opponent finished ahead of counts as a win."""
        return self.points / (2 * self.pairs) if self.pairs else None

    @property
    def interval(self) -> tuple[float, float] | None:
        # The pair results of one match are not independent, so it counts as one trial however many seats it has.
        return None if self.score is None else wilson(self.score, self.games)

    @property
    def mean_place(self) -> float | None:
        """In a free-for-all. Two bots that tie for first place both count 1½."""
        return 1 + (self.pairs - self.points / 2) / self.games if self.games else None

    @property
    def faults(self) -> int:
        return self.crashes + self.timeouts + self.illegals + self.memory_overruns

    @property
    def mean_turns(self) -> float | None:
        return self.turns / self.games if self.turns else None

    @property
    def mean_turn_ms(self) -> float | None:
        return self.mean_turn_us / self.games / 1000 if self.mean_turn_us else None

    @property
    def longest_turn_ms(self) -> float | None:
        """A typical match's longest turn."""
        return self.longest_turn_us / self.games / 1000 if self.longest_turn_us else None

    @property
    def survival(self) -> float | None:
        """The share of rounds finished first. In a game without rounds, each match is one."""
        if self.rounds_played:
            return self.rounds_first / self.rounds_played
        return self.wins / self.games if self.games else None


@dataclass(frozen=True)
class Standing:
    rank: int | None
    """None for a bot that is disqualified, has dropped out or has no game yet."""
    player: Player
    totals: Totals
    rating: Rating | None
    measures: Measures | None
    """In a free-for-all whose scores may be points to share out."""
    mean_place: float | None = None
    """In any free-for-all."""
    mean_score: float | None = None
    """In a solo stage: the mean of the game's own scores."""
    swiss: SwissScore | None = None
    against: Mapping[str, Record] = field(default_factory=dict)
    """In a gauntlet: each reference's handle -> this bot's record against it, which may be empty."""

    def is_below(self, other: "Standing") -> bool:
        return bool(self.rank and other.rank and self.rank > other.rank)


def eligible_places(rows: Sequence[Standing]) -> dict[int, int]:
    """Entry -> its rank among the bots that can win."""
    place_of: dict[int, int] = {}
    ranked = [(row.player.entry_id, row.rank) for row in rows if row.rank and row.player.eligible]
    return {entry: place_of.setdefault(rank, place) for place, (entry, rank) in enumerate(ranked, start=1)}


def totals_by(tallies: QuerySet[EntryTally], *keys: str) -> dict[tuple[int, ...], Totals]:
    rows = tallies.values_list(*keys).annotate(*(Sum(column.name) for column in fields(Totals)))
    return {row[: len(keys)]: Totals(*row[len(keys) :]) for row in rows if row[len(keys)]}
