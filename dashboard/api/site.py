"""The caller, and the games that this site hosts."""

from typing import Any

from ninja import Router

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Shape, file_answer
from dashboard.api.terms import Option
from dashboard.downloads import attachment
from dashboard.middleware import Request
from orchestrator.reads import kits, tokens

router = Router(tags=["Site"])
ZIP = file_answer("application/octet-stream", "A zip that unpacks into one folder")


class Me(Shape):
    username: str
    may_organise: bool
    is_admin: bool


class Language(Shape):
    slug: str
    title: str
    version: str
    libraries: list[str]
    """What bots can use besides the standard library."""


class GameLine(Shape):
    slug: str
    title: str
    summary: str


class Game(GameLine):
    rules: str
    """Markdown."""
    starters: list[str]
    """Languages."""
    house_bots: dict[str, str]
    """Name -> how it plays."""
    generates_maps: bool
    options: list[Option]
    seat_names: list[str]
    """Such as White and Black. Empty if its seats have only numbers."""
    seat_counts: list[int]
    """Every number of bots that a match may have."""
    scoring: str
    """`duel`, `free-for-all`, `teams` or `solo`, with its usual number of seats."""


class Family(GameLine):
    games: list[GameLine]
    """All that can be named. `/games` lists only the featured ones."""


@router.get("/me", response=Me, auth=SIGNED_IN, summary="Whose token this is")
def get_me(request: Request) -> Any:
    return tokens.identity(request.viewer)


@router.get("/languages", response=dict[str, str], summary="The languages that workers can run now, with versions")
def list_languages(request: Request) -> Any:
    return kits.languages_on_offer()


@router.get("/languages/details", response=list[Language], summary="The same languages, with their libraries")
def describe_languages(request: Request) -> Any:
    return kits.language_offers()


@router.get("/games", response=list[GameLine], summary="The games")
def list_games(request: Request) -> Any:
    return kits.game_kits()


@router.get("/families", response=list[Family], summary="The families of games, with every member")
def list_families(request: Request) -> Any:
    return kits.family_kits()


@router.get("/games/{game:game}", response=Game, summary="A game's rules, starters and house bots")
def get_game(request: Request, game: str) -> Any:
    return kits.game_kit(game)


@router.get("/games/{game:game}/starters/{slug:language}", openapi_extra=ZIP, summary="A starter bot")
def download_starter(request: Request, game: str, language: str) -> Any:
    return attachment(kits.starter(game, language))


@router.get("/games/{game:game}/house-bots/{slug:name}", openapi_extra=ZIP, summary="A house bot's source")
def download_house_bot(request: Request, game: str, name: str) -> Any:
    return attachment(kits.house_source(game, name))
