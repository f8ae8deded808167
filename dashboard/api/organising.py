"""Making a competition, setting it up, and pausing it."""

from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Router
from pydantic import Field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.competitions import Competition
from dashboard.api.competitions import router as public_router
from dashboard.api.shapes import Form, Name, Number, Prose, Shape
from dashboard.api.terms import Options
from dashboard.middleware import Request
from games.interface import GameMap
from games.matches.map_files import MAX_BOOK_MB, MB
from orchestrator.commands import competitions, entering, secret_maps, setup
from orchestrator.errors import Invalid
from orchestrator.reads import kits, manage, operations
from orchestrator.reads.competitions import header
from workers.contract import Limits

router = Router(tags=["Organising"], auth=SIGNED_IN)

Registration = Literal["open", "code", "closed"]
SECRET_MAPS = "/competitions/{slug:slug}/stages/{int:number}/secret-maps"
DONE = {204: None}


class NewCompetition(Form):
    name: Name
    game: Name
    slug: Name = ""
    """By default, made from the name."""
    description: Prose = ""
    """Markdown."""
    is_public: bool = True
    registration: Registration = "open"
    use_aliases: bool = False
    limits: Limits = Limits()
    options: Options = {}


class SettingsChanges(Form):
    """What is left out stays as it is. In `options`, null unsets one."""

    name: Name = ""
    description: Prose = ""
    is_public: bool = True
    registration: Registration = "open"
    bots_per_owner: Annotated[int, Field(ge=1, le=1000)] | None = None
    use_aliases: bool = False
    limits: Limits = Limits()
    options: Options = {}


class Settings(Shape):
    name: str
    description: str
    is_public: bool
    registration: str
    join_code: str
    bots_per_owner: int | None
    use_aliases: bool
    limits: Limits
    options: dict[str, Any]
    """Those that are set."""


class NewMap(Form):
    name: Name
    text: Annotated[str, Field(max_length=setup.MAX_MAP_BYTES)]


class MapFile(Form):
    name: Name
    text: Annotated[str, Field(max_length=MAX_BOOK_MB * MB)]


class NewMaps(Form):
    bundled: list[Name] = Field([], max_length=competitions.MAX_MAPS)
    """The game's own, by name."""
    generated: int = Field(0, ge=0, le=setup.MAX_GENERATED)
    maps: list[NewMap] = Field([], max_length=competitions.MAX_MAPS)
    files: list[MapFile] = Field([], max_length=100)
    """As they would be uploaded. In some games one holds many maps, as an opening book does."""


class MapRow(Shape):
    id: str
    name: str
    in_use: bool


class SecretMapRow(MapRow):
    source_name: str
    """What it was called when it was added. Entrants know it only by `name`."""


class HouseEntry(Form):
    name: Name
    eligible: bool = False
    """Otherwise it plays but cannot win."""


class Entered(Shape):
    bot_id: str


class Queue(Shape):
    running: int
    ready: int
    blocked: int
    failed: int
    builds: int
    reasons: list[tuple[str, int]]
    """Why matches wait, and how many for each reason."""


class Worker(Shape):
    name: str
    health: str
    problem: str
    slots: int
    busy: int
    isolation: str
    games: list[str]
    languages: list[str]
    runtimes: list[str]
    protocol: int
    is_old: bool
    """It runs an older Ringside than the site, and is given only the work that it understands."""
    is_suspended: bool


class SetAside(Shape):
    """A step of the coordinator that keeps failing. Everything else goes on."""

    title: str
    error: str
    failures: int
    since: datetime
    retry_at: datetime


class Stranded(Shape):
    """A bot that a ladder leaves out, because no worker has its language or its runtime."""

    name: str
    language: str
    runtime: str


class Operations(Shape):
    queue: Queue
    workers: list[Worker]
    alarms: list[str]
    set_aside: list[SetAside]
    stranded: list[Stranded]


class Member(Shape):
    username: str
    organisation: str
    bots: list[str]
    has_working_entry: bool


class People(Shape):
    organisers: list[str]
    members: list[Member]


# All the methods of one address must share a router.
@public_router.post(
    "/competitions", response={201: Competition}, auth=SIGNED_IN, tags=["Organising"], summary="Create a competition"
)
def create_competition(request: Request, body: NewCompetition) -> Any:
    """Then give it maps and a stage."""
    settings = body.model_dump()
    settings["limits"] = body.limits.model_dump(exclude_unset=True)
    return header(request.viewer, competitions.create_competition(request.viewer, **settings))


@router.get("/competitions/{slug:slug}/settings", response=Settings, summary="Its settings and join code")
def get_settings(request: Request, slug: str) -> Any:
    return manage.settings(request.viewer, slug)


@router.patch("/competitions/{slug:slug}/settings", response=Settings, summary="Change its settings")
def change_settings(request: Request, slug: str, body: SettingsChanges) -> Any:
    before = manage.settings(request.viewer, slug)
    changes = body.model_dump(exclude_unset=True)
    settings = {name: getattr(before, name) for name in SettingsChanges.model_fields} | changes
    settings |= {"limits": before.limits | changes.get("limits", {}), "options": changes.get("options")}
    setup.change_settings(request.viewer, slug, **settings)
    return manage.settings(request.viewer, slug)


@router.get("/competitions/{slug:slug}/people", response=People, summary="Who has joined, and who has no working entry")
def list_people(request: Request, slug: str) -> Any:
    return manage.people(request.viewer, slug)


@router.get("/competitions/{slug:slug}/maps", response=list[MapRow], summary="All its maps")
def list_maps(request: Request, slug: str) -> Any:
    return manage.maps(request.viewer, slug)


@router.post("/competitions/{slug:slug}/maps", response=list[MapRow], summary="Add maps, all or none")
def add_maps(request: Request, slug: str, body: NewMaps) -> Any:
    competitions.add_maps(request.viewer, slug, _gathered(request, slug, body))
    return manage.maps(request.viewer, slug)


@router.get(SECRET_MAPS, response=list[SecretMapRow], summary="A stage's secret maps")
def list_secret_maps(request: Request, slug: str, number: Number) -> Any:
    return manage.maps(request.viewer, slug, secret_of=number)


@router.post(SECRET_MAPS, response=list[SecretMapRow], summary="Give a pending stage secret maps, all or none")
def add_secret_maps(request: Request, slug: str, number: Number, body: NewMaps) -> Any:
    secret_maps.add_secret_maps(request.viewer, slug, number, _gathered(request, slug, body))
    return manage.maps(request.viewer, slug, secret_of=number)


def _gathered(request: Request, slug: str, body: NewMaps) -> list[GameMap]:
    manage.settings(request.viewer, slug)  # Only an organiser may set the generator to work.
    game = header(request.viewer, slug).game
    maps = [GameMap(each.name, each.text) for each in body.maps]
    if body.bundled or body.generated or body.files or not maps:
        kit = kits.kit_of(request.viewer, slug)
        files = [(each.name, each.text.encode(errors="replace")) for each in body.files]
        maps += setup.gather_maps(kit.address if kit else game, body.bundled, body.generated, files)
    if unknown := set(body.bundled) - {each.name for each in maps}:
        raise Invalid(f"{game} has no map of its own called {min(unknown)!r}.")
    return maps


@router.post("/competitions/{slug:slug}/house-bots", response={201: Entered}, summary="Enter a house bot")
def add_house_bot(request: Request, slug: str, body: HouseEntry) -> Any:
    return {"bot_id": entering.add_house_bot(request.viewer, slug, body.name, body.eligible)}


@router.post("/competitions/{slug:slug}/pause", response=DONE, summary="Pause: running matches finish, no others start")
def pause(request: Request, slug: str) -> None:
    competitions.set_paused(request.viewer, slug, True)


@router.post("/competitions/{slug:slug}/resume", response=DONE, summary="Resume")
def resume(request: Request, slug: str) -> None:
    competitions.set_paused(request.viewer, slug, False)


@router.get("/competitions/{slug:slug}/operations", response=Operations, summary="Workers, the queue and why it waits")
def get_operations(request: Request, slug: str) -> Any:
    queue = operations.queue(request.viewer, slug)
    return {
        "queue": queue,
        "workers": operations.workers(request.viewer),
        "alarms": operations.alarms(request.viewer),
        "set_aside": operations.set_aside(request.viewer, slug),
        "stranded": operations.stranded(request.viewer, slug),
    }
