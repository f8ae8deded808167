"""Lists of a stage's matches. Each is read from an index and cut short, so none grows with the stage."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from orchestrator.models import Match, Seat
from orchestrator.reads.competitions import Scope


@dataclass(frozen=True)
class SeatLine:
    position: int
    name: str
    hue: int
    entry_id: int | None
    rank: int | None
    score: float | None
    fault: str


@dataclass(frozen=True)
class MatchLine:
    id: str
    state: str
    round: int | None
    map: str
    turns: int | None
    finished_at: datetime | None
    has_replay: bool
    seats: list[SeatLine]
    """In seat order."""

    @property
    def placed(self) -> list[SeatLine]:
        return sorted(self.seats, key=lambda seat: seat.rank or 0)

    @property
    def winner(self) -> SeatLine | None:
        first = [seat for seat in self.seats if seat.rank == 1]
        return first[0] if len(first) == 1 else None


def running(scope: Scope, most: int) -> list[MatchLine]:
    return lines(scope.sight.matches(scope.row).filter(state=Match.State.RUNNING).order_by("pk")[:most])


def recent(scope: Scope, most: int) -> list[MatchLine]:
    # Asking for `state=done` would tempt the planner to the index on state, and then to sort every match.
    finished = scope.sight.matches(scope.row).filter(finished_at__isnull=False).exclude(state=Match.State.VOID)
    return lines(finished.order_by("-finished_at")[:most])


def lines(matches: QuerySet[Match]) -> list[MatchLine]:
    """For matches that have already passed the gate."""
    columns = ("public_id", "state", "round__number", "map__name", "turns", "finished_at", "accepted__has_replay")
    rows = list(matches.values_list("pk", *columns))
    seats = _seats(row[0] for row in rows)
    return [
        MatchLine(public_id, state, number, map_name, turns, finished_at, bool(replay), seats[pk])
        for pk, public_id, state, number, map_name, turns, finished_at, replay in rows
    ]


def _seats(matches: Iterable[int]) -> dict[int, list[SeatLine]]:
    seats = defaultdict(list)
    columns = ("position", "bot__name", "bot__hue", "entry", "rank", "score", "fault")
    for match, *seat in Seat.objects.filter(match__in=list(matches)).values_list("match", *columns):
        seats[match].append(SeatLine(*seat))
    return seats
