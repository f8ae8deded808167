"""A competition's results in the order that they became visible, for programs that keep a copy.

A match takes the next position whenever its public result appears, changes or is taken back, and positions commit in
order (`ledger.next_feed_positions`). So whoever has read up to a position has missed nothing before it.
"""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter

from django.db.models import BigIntegerField, Subquery
from django.db.models.functions import Coalesce

from games.matches.replays import fill_names
from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.errors import Invalid
from orchestrator.models import Match, Seat


@dataclass(frozen=True)
class ResultSeat:
    bot_id: str
    name: str
    handle: str
    version: int | None
    rank: int | None
    score: float | None
    fault: str | None
    side: int | None = None


@dataclass(frozen=True)
class Result:
    id: str
    counts: bool
    """False once it has been voided, or while it waits to be played again."""
    stage: int
    round: int
    map: str
    map_id: str
    turns: int | None
    finished_at: datetime | None
    has_replay: bool
    ending: str
    seats: list[ResultSeat]
    has_record: bool = False


@dataclass(frozen=True)
class Batch:
    results: list[Result]
    position: int
    """Where to read on from."""
    more: bool


MATCH_COLUMNS = (
    *("feed_position", "public_id", "state", "stage__number", "round__number", "map__name", "map__public_id"),
    *("turns", "finished_at", "accepted__has_replay", "accepted__has_record", "ending", "map__secret_of"),
)
SEAT_COLUMNS = (
    *("bot__public_id", "bot__name", "entry__entrant__handle", "version__number"),
    *("rank", "score", "fault", "side"),
)


def results_since(viewer: Viewer, slug: str, position: int, most: int) -> Batch:
    """Only released matches have a position, so the feed is the same for organisers as for everyone."""
    competition = access.access_to(viewer, slug).competition
    if position > competition.feed_position:
        raise Invalid("That cursor is ahead of this feed: the site may have been restored. Start again without one.")
    matches = Match.objects.filter(competition=competition, feed_position__gt=position).order_by("feed_position")
    one_more = Subquery(matches.values("feed_position")[most : most + 1])
    last = Coalesce(one_more, competition.feed_position, output_field=BigIntegerField())
    # One statement, so that a ruling cannot come between a match and its seats. Given a list of the matches and not
    # a range, PostgreSQL would first join every seat to its match.
    seats = Seat.objects.filter(
        match__competition=competition, match__feed_position__gt=position, match__feed_position__lte=last
    ).order_by("match__feed_position", "position")
    rows = seats.values_list(*(f"match__{column}" for column in MATCH_COLUMNS), *SEAT_COLUMNS)
    found = [(at, list(group)) for at, group in groupby(rows, itemgetter(0))]
    shown = found[:most]
    return Batch([_result(group) for _, group in shown], shown[-1][0] if shown else position, len(found) > most)


def latest_position(viewer: Viewer, slug: str) -> int:
    return access.access_to(viewer, slug).competition.feed_position


def _result(rows: list[tuple]) -> Result:
    _, match_id, state, stage, number, map_name, map_id, turns, at, replay, record, ending, secret, *_ = rows[0]
    if secret:
        # The feed is the same for everyone: see `access.sees_play`.
        replay = record = False
        ending = ""
    seats = []
    for row in rows:
        bot_id, name, handle, version, rank, score, fault, side = row[len(MATCH_COLUMNS) :]
        seats.append(ResultSeat(bot_id, name, handle, version, rank, score, fault or None, side))
    ending = fill_names(ending, [seat.name for seat in seats])
    counts = state == Match.State.DONE
    return Result(
        match_id, counts, stage, number, map_name, map_id, turns, at, bool(replay), ending, seats, bool(record)
    )
