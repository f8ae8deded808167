"""Whether games are ready, installing them, and the site's choice about packages."""

from typing import Any

from ninja import Router
from pydantic import Field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Form, Name, Shape
from dashboard.middleware import Request
from orchestrator.commands import installs as commands
from orchestrator.reads import installs

router = Router(tags=["Site"])


class Installation(Shape):
    game: str
    """A game's slug, or a family's: its games are installed together."""
    title: str
    state: str
    """`ready`, `not-installed`, `installing`, `failed`, `reaching-workers` or `no-worker`."""
    workers: int
    """How many connected workers can play it."""
    runtime: str | None
    """The id of what it needs installed, if anything."""
    runtime_summary: str
    download_bytes: int
    downloaded_bytes: int
    problems: list[str]
    """Only administrators are told."""


class GameToInstall(Form):
    game: Name


class PackageOffer(Shape):
    enabled: bool
    allowed: list[str]
    """If there are any, the only packages that a requirements.txt may name."""
    max_mb: int
    seconds: int


class PackageChoice(Form):
    enabled: bool
    allowed: list[Name] = Field([], max_length=commands.MAX_ALLOWED)


@router.get("/installations", response=list[Installation], summary="Whether each game is ready to play")
def list_installations(request: Request) -> Any:
    return installs.readiness(request.viewer)


@router.post("/installations", response=Installation, auth=SIGNED_IN, summary="Install a game, or try again")
def install_game(request: Request, body: GameToInstall) -> Any:
    """For administrators. It goes on in the background: `GET /installations` has its progress."""
    commands.install_game(request.viewer, body.game)
    return installs.readiness_of(request.viewer, body.game)


@router.get("/packages", response=PackageOffer, summary="Whether a requirements.txt is installed here")
def get_package_offer(request: Request) -> Any:
    return installs.package_offer()


@router.put("/packages", response=PackageOffer, auth=SIGNED_IN, summary="Turn packages on or off")
def choose_packages(request: Request, body: PackageChoice) -> Any:
    """For administrators."""
    commands.choose_packages(request.viewer, body.enabled, body.allowed)
    return installs.package_offer()
