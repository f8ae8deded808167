"""Uploading bots, following their builds, and looking after them."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

import ninja
from django.db import transaction
from ninja import File, Router, UploadedFile
from pydantic import computed_field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.competitions import OwnDeadline
from dashboard.api.errors import Unauthenticated
from dashboard.api.shapes import (
    NO_NUL,
    Cursor,
    Form,
    Limit,
    Name,
    Number,
    Page,
    Prose,
    Shape,
    file_answer,
    link,
    page_of,
    query,
)
from dashboard.downloads import attachment
from dashboard.middleware import Request
from games.errors import InputError
from games.matches.parameters import Parameters
from orchestrator.commands import bot_settings, entering
from orchestrator.commands import bots as commands
from orchestrator.errors import Invalid
from orchestrator.reads import bots, listings
from workers.contract import MB

router = Router(tags=["Bots"])


def field(description: str) -> Any:
    return ninja.Form(description=description, max_length=200, pattern=NO_NUL)


ForCompetition = Annotated[str, field("The slug of the competition whose limits apply.")]
Enter = Annotated[bool, ninja.Form(description="Also enter the bot in `competition`, as of this call's arrival.")]


class BotLine(Shape):
    id: str
    name: str
    game: str
    kind: str
    """`uploaded`, `house`, `listed` in a competition file, or `imported`."""
    description: str
    author: str
    is_public: bool
    """Others may practise against it."""
    retired_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return link("bot", self.id)


class Pinned(Shape):
    """A stage in which the bot's version is fixed."""

    competition: str
    competition_name: str
    stage: int
    stage_name: str
    version: int | None
    """Null if it had no working version in time."""
    finished: bool


class Bot(BotLine):
    current_version: int | None
    """The one that plays wherever no other is pinned. Only its keepers are told."""
    competitions: list[str]
    pinned: list[Pinned]
    late_windows: list[OwnDeadline]
    """Stages in which an upload would now be late, and still count. Only its keepers are told."""


class VersionLine(Shape):
    number: int
    state: str
    """`queued`, `building`, `trying`, then `ready` or `failed`."""
    is_current: bool
    trial_fault: str
    """A `ready` version with such a fault replaces no good one, unless it is made the `current_version`."""
    language: str
    filename: str
    size: int
    sha256: str
    received_at: datetime
    """What a deadline goes by."""


class Version(VersionLine):
    log: str
    """Of its build, so far."""
    repairs: list[str]
    error: str
    obstacle: str
    """Why it cannot go on just now."""
    runtime: str
    command: str
    parameters: Parameters | None
    """Its `args`, `environment` and `options`, if it has any. Only its owners and organisers are told."""
    packages: dict[str, str]
    """Name -> version, of what its requirements.txt installed."""
    trial: str | None
    """The id of its trial match."""
    url: str


class Receipt(Shape):
    bot_id: str
    number: int
    url: str
    entered: bool
    """The call asked to `enter`, and that was done."""
    entry_refusal: str
    """Why it was not. The upload stands all the same."""


class BotChanges(Form):
    name: Name | None = None
    description: Prose | None = None
    is_public: bool | None = None
    current_version: Annotated[int, ninja.Field(ge=1, le=1_000_000)] | None = None
    """Rolls back, or forward, to this version."""


@router.get("/bots", response=Page[BotLine], summary="Your bots, or the public ones")
def list_bots(
    request: Request,
    public: Annotated[bool, query("Those open to practice matches, instead of your own.")] = False,
    game: Annotated[str, query("Only for this game.", max_length=60, pattern=NO_NUL)] = "",
    cursor: Cursor = "",
    limit: Limit = 100,
) -> Any:
    if not public and request.viewer.user_id is None:
        raise Unauthenticated("Send a token to list your own bots, or ask for ?public=true.")
    return page_of(listings.bots(request.viewer, not public, game, cursor, limit + 1), limit, cursor, attrgetter("id"))


@router.post("/bots", response={201: Receipt}, auth=SIGNED_IN, summary="Upload a new bot")
def create_bot(
    request: Request,
    file: File[UploadedFile],
    name: Annotated[str, field("At most 60 characters.")],
    game: Annotated[str, field("The game's slug.")],
    competition: ForCompetition = "",
    team: Annotated[str, field("The id of a team of yours that shares it.")] = "",
    enter: Enter = False,
) -> Any:
    """An archive or one source file. Poll its version until the state is `ready` or `failed`."""
    to_enter = _to_enter(competition, enter)
    content = _content(request, file, "", competition, game)
    receipt = commands.create_bot(request.viewer, game, name, file.name or "", content, competition, team)
    return _receipt(request, receipt, to_enter)


@router.get("/bots/{slug:bot_id}", response=Bot, summary="A bot")
def get_bot(request: Request, bot_id: str) -> Any:
    detail = bots.bot_detail(request.viewer, bot_id)
    entered = [competition.slug for competition in detail.competitions]
    current = detail.current and detail.current.number
    in_stages = {"pinned": detail.pinned, "late_windows": detail.late_windows}
    return vars(detail.bot) | {"current_version": current, "competitions": entered} | in_stages


@router.patch("/bots/{slug:bot_id}", response=Bot, auth=SIGNED_IN, summary="Change a bot, or roll it back")
def change_bot(request: Request, bot_id: str, body: BotChanges) -> Any:
    bot = bots.bot_detail(request.viewer, bot_id).bot
    settings: dict[str, Any] = {
        "name": bot.name,
        "description": bot.description,
        "is_public": bot.is_public,
        "team": bot.team_id,
    }
    with transaction.atomic():
        bot_settings.change_bot(
            request.viewer, bot_id, **settings | body.model_dump(exclude_none=True, exclude={"current_version"})
        )
        if body.current_version:
            bot_settings.select_version(request.viewer, bot_id, body.current_version)
    return get_bot(request, bot_id)


@router.post("/bots/{slug:bot_id}/retire", response={204: None}, auth=SIGNED_IN, summary="Retire a bot for good")
def retire_bot(request: Request, bot_id: str) -> None:
    bot_settings.retire_bot(request.viewer, bot_id)


@router.get("/bots/{slug:bot_id}/versions", response=Page[VersionLine], summary="Its versions, newest first")
def list_versions(
    request: Request,
    bot_id: str,
    cursor: Annotated[str, query("The `cursor` of the page before.", pattern="^[0-9]{0,9}$")] = "",
    limit: Limit = 100,
) -> Any:
    versions = bots.bot_detail(request.viewer, bot_id).versions
    older = [version for version in versions if not cursor or version.number < int(cursor)]
    return page_of(older, limit, cursor, attrgetter("number"))


@router.post("/bots/{slug:bot_id}/versions", response={201: Receipt}, auth=SIGNED_IN, summary="Upload a new version")
def upload_version(
    request: Request, bot_id: str, file: File[UploadedFile], competition: ForCompetition = "", enter: Enter = False
) -> Any:
    """If it fails, the last good version plays on."""
    to_enter = _to_enter(competition, enter)
    content = _content(request, file, bot_id, competition)
    receipt = commands.upload_version(request.viewer, bot_id, file.name or "", content, competition)
    return _receipt(request, receipt, to_enter)


@router.get("/bots/{slug:bot_id}/versions/{int:number}", response=Version, summary="A version, with its build so far")
def get_version(request: Request, bot_id: str, number: Number) -> Any:
    build = bots.build(request.viewer, bot_id, number)
    return (
        vars(build) | vars(build.version) | {"trial": build.trial or None, "url": link("bot-version", bot_id, number)}
    )


@router.get(
    "/bots/{slug:bot_id}/versions/{int:number}/source",
    openapi_extra=file_answer("application/octet-stream", "The upload, byte for byte"),
    summary="A version's source",
)
def download_source(request: Request, bot_id: str, number: Number) -> Any:
    return attachment(bots.source(request.viewer, bot_id, number))


def _content(request: Request, file: UploadedFile, bot_id: str, competition: str, game: str = "") -> bytes:
    """Refused while it is still on disk, rather than after it has been read into memory."""
    limit = bots.upload_limits(request.viewer, bot_id, competition, game).upload_mb
    if (file.size or 0) > limit * MB:
        raise Invalid(f"{file.name} is {file.size:,} bytes, and the upload limit is {limit} MB.")
    return bytes(file.read())


def _to_enter(competition: str, enter: bool) -> str:
    if enter and not competition:
        raise Invalid("To enter the bot, give the `competition` as well.")
    return competition if enter else ""


def _receipt(request: Request, receipt: commands.Receipt, to_enter: str) -> Receipt:
    refusal = ""
    if to_enter:
        try:
            entering.enter_bot(request.viewer, to_enter, receipt.bot)
        except InputError as error:
            refusal = str(error)
    return Receipt(
        bot_id=receipt.bot,
        number=receipt.number,
        url=link("bot-version", receipt.bot, receipt.number),
        entered=bool(to_enter) and not refusal,
        entry_refusal=refusal,
    )
