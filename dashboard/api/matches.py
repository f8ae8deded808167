"""The results feed, lists of matches, and one match with its replay and logs."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import Field, computed_field

from dashboard.api import shapes
from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Cursor, Fault, Handle, Limit, MapName, Page, Round, Shape, StageNumber, query
from dashboard.api.terms import Terms
from dashboard.downloads import attachment, streamed_attachment
from dashboard.middleware import Request
from orchestrator.reads import feed, live, match_details, matches, records
from orchestrator.reads.competitions import scope_of

router = Router(tags=["Matches"])

FeedCursor = Annotated[
    str, query("The `cursor` of the last answer. Without one, from the start.", pattern="^[0-9]{0,18}$")
]
RECORD = shapes.file_answer("application/octet-stream", "In the game's own format")
AnyStage = Annotated[int | None, query("By default, all of them.", ge=1, le=shapes.MAX_NUMBER)]
Place = Annotated[int | None, query("From 1.", ge=1, le=1000)]
LastFrame = Annotated[int, query("The last frame that you have, from 0.", ge=-1, le=shapes.MAX_NUMBER)]
Turns = Annotated[int | None, query("The match's length.", ge=0, le=matches.MAX_TURNS)]


class Played(Shape):
    id: str
    round: int | None
    map: str
    turns: int | None
    finished_at: datetime | None
    has_replay: bool = Field(exclude=True)
    has_record: bool = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def replay_url(self) -> str | None:
        return shapes.replay_link(self.id, self.has_replay)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def record_url(self) -> str | None:
        """The game's own file of the match, such as PGN."""
        return shapes.record_link(self.id, self.has_record)


class SeatLine(Shape):
    name: str
    rank: int | None
    """1 is best, and tied seats share a rank."""
    score: float | None
    fault: Fault
    side: int | None
    """In a game of teams, from 0. Seats of one side are partners."""


class MatchLine(Played):
    state: str
    seats: list[SeatLine]


class ResultSeat(SeatLine):
    bot_id: str
    handle: str
    version: int | None


class Result(Played):
    counts: bool
    """False if the result has been taken back: drop it from your copy."""
    stage: int
    map_id: str
    ending: str
    seats: list[ResultSeat]


class Seat(ResultSeat):
    detail: str
    """Of its fault: completes a sentence that starts with its name."""
    mean_ms: float
    max_ms: float
    seat_name: str
    """Such as White. Empty in a game that does not name its seats."""


class Match(Played):
    kind: str
    """`stage`, `trial`, `practice`, `test`, or `person` for one that somebody plays by hand."""
    state: str
    """`blocked`, `ready`, `running`, `done`, `failed` or `void`."""
    game: str
    competition: str
    stage: int | None
    ending: str
    void_reason: str
    isolation: str
    seats: list[Seat]
    terms: Terms | None
    """What its result was played by. Null if it has none, or if that was not recorded."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return shapes.link("match", self.id)


class Attempt(Shape):
    state: str
    """`running`, `reported`, `failed`, `lost` or `cancelled`."""
    started_at: datetime
    is_result: bool
    """The match has its result from this one."""
    terms: Terms | None


class Passage(Shape):
    turn: int
    text: str


class Log(Shape):
    position: int
    """Its seat, from 0."""
    name: str
    text: str
    passages: list[Passage]
    """The same text, cut where each turn's part starts."""
    turn_ms: list[float]
    exit_status: int | None
    write_problem: str
    lost: bool
    """The stored log is missing or damaged, so the rest is empty."""


class SeatDrawings(Shape):
    position: int
    """Its seat, from 0."""
    name: str
    drawings: list[dict[str, Any]]
    """Its `@draw` lines in order, each with the `turn` that it was deciding."""


class Frames(Shape):
    state: str
    attempt: int
    """From 1, or 0 before the first. When it changes, ask again from the start."""
    restarted: bool
    """An attempt before this one gave no result."""
    setup: dict[str, Any]
    first: int
    """The number of the first of `frames`, from 0."""
    frames: list[Any]
    more: bool
    """Ask again at once."""
    seconds: list[float]
    """While it runs, each seat's thinking time so far."""
    problem: str
    """Why no frames are coming."""


@router.get("/competitions/{slug:slug}/results", response=Page[Result], summary="The results feed")
def read_feed(request: Request, slug: str, cursor: FeedCursor = "", limit: Limit = 100) -> Any:
    """Everything since a cursor, in the order that it became visible, corrections and late releases included.

    A match comes again whenever its result changes: keep the last of each `id`. Keep `cursor` for next time,
    even when `more` is false.
    """
    batch = feed.results_since(request.viewer, slug, int(cursor or 0), limit)
    return {"items": batch.results, "cursor": str(batch.position), "more": batch.more}


@router.get("/competitions/{slug:slug}/matches", response=Page[MatchLine], summary="Finished matches, latest first")
def list_matches(
    request: Request,
    slug: str,
    stage: StageNumber = None,
    bot: Handle = "",
    opponent: Handle = "",
    map: MapName = "",
    first_round: Round = None,
    last_round: Round = None,
    result: Literal["win", "draw", "loss"] | None = None,
    fault: Literal["any", "timeout", "crash", "illegal", "memory"] | None = None,
    cursor: Cursor = "",
    limit: Limit = 100,
    seat: Place = None,
    rank: Place = None,
    place: Place = None,
    min_turns: Turns = None,
    max_turns: Turns = None,
    since: Annotated[str, query("The id of the earliest match to include.", max_length=100)] = "",
) -> Any:
    """`result`, `fault`, `seat`, `rank` and `place` are those of `bot`, if one is named.

    `rank` is in the whole match, and `place` in any of its rounds. To keep a copy, use the results feed instead.
    """
    scope = scope_of(request.viewer, slug, stage)
    named = [scope.entries(handle) for handle in (bot, opponent) if handle]
    wanted = matches.Selection(
        bot=named[0] if named else (),
        opponent=named[1] if len(named) > 1 else (),
        map=scope.map(map) if map else None,
        first_round=first_round,
        last_round=last_round,
        result=result or "",
        fault=fault or "",
        seat=seat - 1 if seat else None,
        rank=rank,
        place=place,
        min_turns=min_turns,
        max_turns=max_turns,
        since=since,
    )
    found = matches.page(scope, wanted, limit, cursor)
    return {
        "items": found.matches,
        "cursor": found.matches[-1].id if found.matches else cursor,
        "more": bool(found.older),
    }


@router.get("/matches/{slug:match_id}", response=Match, summary="A match")
def get_match(request: Request, match_id: str) -> Any:
    return match_details.match_detail(request.viewer, match_id)


@router.get("/matches/{slug:match_id}/frames", response=Frames, summary="A match's frames, while it runs and after")
def list_frames(request: Request, match_id: str, after: LastFrame = -1) -> Any:
    """Asking counts as watching, so the first answer about a running match may have none. Poll until it has ended.

    Until then, a game with hidden information gives only its public view.
    """
    found = live.frames_after(request.viewer, match_id, after)
    return HttpResponse(live.as_json(found), "application/json", headers={"Cache-Control": "private, no-store"})


@router.get("/matches/{slug:match_id}/attempts", response=list[Attempt], summary="What each attempt was played by")
def list_attempts(request: Request, match_id: str) -> Any:
    """Oldest first. Anyone but an organiser is told only of the one that gave its result."""
    return match_details.attempts(request.viewer, match_id)


@router.get(
    "/matches/{slug:match_id}/replay",
    openapi_extra=shapes.file_answer("application/gzip", "Gzipped JSON"),
    summary="A match's replay",
)
def download_replay(request: Request, match_id: str) -> Any:
    headers = {
        "Content-Disposition": f'attachment; filename="{match_id}.json.gz"',
        "Cache-Control": "private, no-cache",
    }
    return HttpResponse(match_details.replay(request.viewer, match_id), "application/gzip", headers=headers)


@router.get("/matches/{slug:match_id}/record", openapi_extra=RECORD, summary="The game's own record of a match")
def download_record(request: Request, match_id: str) -> Any:
    return attachment(records.record(request.viewer, match_id))


@router.get("/competitions/{slug:slug}/records", openapi_extra=RECORD, summary="Many matches' records, as one file")
def download_records(request: Request, slug: str, stage: AnyStage = None) -> Any:
    """Those of the matches that count, in schedule order. Only for a game whose records can be joined, as PGN can."""
    joined = records.joined(request.viewer, slug, stage)
    return streamed_attachment(joined.filename, joined.records)


@router.get("/matches/{slug:match_id}/logs", response=list[Log], auth=SIGNED_IN, summary="Your own seats' logs")
def list_logs(request: Request, match_id: str) -> Any:
    return match_details.private_logs(request.viewer, match_id)


@router.get(
    "/matches/{slug:match_id}/drawings", response=list[SeatDrawings], auth=SIGNED_IN, summary="Your own seats' drawings"
)
def list_drawings(request: Request, match_id: str) -> Any:
    """They are private as logs are. A seat that drew nothing is left out."""
    return match_details.private_drawings(request.viewer, match_id)
