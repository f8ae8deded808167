"""Competitions, their rules, and entering them."""

from datetime import datetime, timedelta
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router
from pydantic import AliasPath, BeforeValidator, Field, computed_field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Cursor, Form, Limit, Name, Page, Shape, StageNumber, link, page_of
from dashboard.api.terms import Terms
from dashboard.middleware import Request
from orchestrator.commands import entering, membership
from orchestrator.reads import competitions, listings, rules
from orchestrator.reads.entering import entry_overview
from orchestrator.reads.progress import progress
from workers.contract import Limits

router = Router(tags=["Competitions"])


class CompetitionLine(Shape):
    slug: str
    name: str
    game: str
    is_public: bool
    imported: bool
    """Its matches were played elsewhere, and have no replays."""
    created_at: datetime
    archived_at: datetime | None


class Stage(Shape):
    number: int
    name: str
    format: str
    state: str
    """`pending`, `starting`, `running` or `finished`, as far as the caller may know."""
    seats: int
    scoring: str
    """`duel`, `free-for-all`, `teams` or `solo`."""
    rounds: int | None
    continuous: bool
    learning: bool
    hidden: bool


class Competition(Shape):
    slug: str
    name: str
    game: str
    state: str
    """`upcoming`, `running`, `paused`, `between` stages, or `finished`."""
    is_public: bool
    imported: bool
    organises: bool
    """The caller is one of its organisers."""
    stages: list[Stage]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return link("competition", self.slug)


def _seconds(span: timedelta | None) -> int | None:
    return None if span is None else round(span.total_seconds())


class Progress(Shape):
    done: int
    total: int | None
    round: int
    rounds: int | None
    per_minute: float | None
    time_left: Annotated[int | None, BeforeValidator(_seconds)]
    """Seconds."""


class StageRules(Shape):
    name: str
    format: str
    rounds: int | None
    maps: int
    seats: int
    best_of: int
    against: list[str]
    """The names of a gauntlet's references."""
    continuous: bool
    secret_maps: bool
    take: int | None
    one_per_owner: bool
    eligible_only: bool
    learning: bool
    hidden: bool
    deadline: datetime | None
    late_days: int
    late_penalty: float
    """The percentage of the stage's marks that each day begun costs."""
    starts_at: datetime | None
    ends_at: datetime | None
    terms: Terms | None
    """What it has pinned, or else would pin now. Null if its game is not played here."""
    is_pinned: bool


class Rules(Shape):
    description: str
    """Markdown."""
    organisers: list[str]
    registration: str
    bots_per_owner: int | None
    use_aliases: bool
    cannot_win: list[str]
    stages: list[StageRules]
    limits: Limits


class MapText(Shape):
    id: str
    name: str
    text: str


class Pin(Shape):
    stage: str
    status: str
    """`playing` or `pinned` (both with a version), `building`, `open` to further uploads, or `out`."""
    version: int | None
    sha256: str


class OwnEntry(Shape):
    bot_id: str = Field(validation_alias=AliasPath("own", "bot", "id"))
    name: str = Field(validation_alias=AliasPath("own", "bot", "name"))
    entered: bool
    eligible: bool
    disqualified: bool
    pins: list[Pin]


class OwnDeadline(Shape):
    stage: str
    at: datetime
    extended_from: datetime | None
    """Everyone else's, if the caller has an extension."""
    late_until: datetime | None
    late_penalty: float


class OwnEntries(Shape):
    admitted: bool
    """Registration lets the caller enter bots."""
    closed: bool
    """No stage is left that a new entry could play in."""
    bots: list[OwnEntry]
    deadlines: list[OwnDeadline]


class JoinCode(Form):
    code: Name


@router.get("/competitions", response=Page[CompetitionLine], summary="Competitions, newest first")
def list_competitions(request: Request, cursor: Cursor = "", limit: Limit = 100) -> Any:
    return page_of(listings.competitions(request.viewer, cursor, limit + 1), limit, cursor, attrgetter("slug"))


@router.get("/competitions/{slug:slug}", response=Competition, summary="A competition and its stages")
def get_competition(request: Request, slug: str) -> Any:
    return competitions.header(request.viewer, slug)


@router.get("/competitions/{slug:slug}/rules", response=Rules, summary="The rules, deadlines and limits in force")
def get_rules(request: Request, slug: str) -> Any:
    return rules.rules(request.viewer, slug)


@router.get("/competitions/{slug:slug}/progress", response=Progress, summary="How far a stage is")
def get_progress(request: Request, slug: str, stage: StageNumber = None) -> Any:
    return progress(competitions.scope_of(request.viewer, slug, stage))


@router.get("/competitions/{slug:slug}/maps/{slug:map_id}", response=MapText, summary="A map's text")
def get_map(request: Request, slug: str, map_id: str) -> Any:
    return listings.open_map(request.viewer, slug, map_id)


@router.post("/competitions/{slug:slug}/join", response={204: None}, auth=SIGNED_IN, summary="Join with a code")
def join(request: Request, slug: str, body: JoinCode) -> None:
    membership.join(request.viewer, slug, body.code)


@router.get(
    "/competitions/{slug:slug}/entries", response=OwnEntries, auth=SIGNED_IN, summary="Which of your versions play"
)
def list_own_entries(request: Request, slug: str) -> Any:
    return entry_overview(request.viewer, slug)


@router.put("/competitions/{slug:slug}/entries/{slug:bot_id}", response={204: None}, auth=SIGNED_IN, summary="Enter")
def enter(request: Request, slug: str, bot_id: str) -> None:
    """Entering a bot that is already entered changes nothing."""
    entering.enter_bot(request.viewer, slug, bot_id)


@router.delete(
    "/competitions/{slug:slug}/entries/{slug:bot_id}", response={204: None}, auth=SIGNED_IN, summary="Withdraw"
)
def withdraw(request: Request, slug: str, bot_id: str) -> None:
    entering.withdraw_bot(request.viewer, slug, bot_id)
