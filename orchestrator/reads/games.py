"""What pages need of a game in order to show it. All of it is public."""

from dataclasses import dataclass

import orjson

from games.errors import InputError, MissingEngine
from games.matches import viewer_pages
from orchestrator.catalogue import game_title as game_title
from orchestrator.catalogue import known_game
from orchestrator.errors import NotFound


@dataclass(frozen=True)
class MapPreview:
    game: str
    has_viewer: bool
    position: str
    """JSON for <map-preview>."""


@dataclass(frozen=True)
class Viewing:
    """How a game's replays are shown: by a page of its own, else by its script, else as text."""

    has_page: bool = False
    wants_record: bool = False
    problem: str = ""
    """Why its page cannot be shown."""
    follows_live: bool = False


@dataclass(frozen=True)
class RecordKind:
    title: str = "Record"
    extension: str = "txt"
    """Without a dot."""
    joins: bool = False


@dataclass(frozen=True)
class Liveness:
    """What a player needs in order to follow a running match of a game."""

    address: str
    has_viewer: bool
    viewing: Viewing
    record: RecordKind
    hidden_information: bool
    shows_frames: bool


def liveness(slug: str) -> Liveness:
    game = known_game(slug)
    hides = bool(game and game.hidden_information)
    return Liveness(slug, has_viewer(slug), viewing(slug), record_kind(slug), hides, bool(game and game.live))


def viewing(slug: str) -> Viewing:
    game = known_game(slug)
    if not (game and game.page_viewer):
        return Viewing()
    try:
        viewer_pages.page_of(game)
    except MissingEngine as missing:
        return Viewing(problem=str(missing))
    page = game.page_viewer
    return Viewing(has_page=True, wants_record=page.wants_record, follows_live=page.follows_live)


def viewer_page(slug: str) -> bytes:
    game = known_game(slug)
    if not (game and game.page_viewer):
        raise NotFound
    try:
        return viewer_pages.page_of(game)
    except MissingEngine:
        raise NotFound from None


def record_kind(slug: str) -> RecordKind:
    """Records outlive their game's installation, and are then plain text."""
    game = known_game(slug)
    if not (game and game.record):
        return RecordKind()
    return RecordKind(game.record.title, game.record.suffix.lstrip("."), game.record.joins)


def has_viewer(slug: str) -> bool:
    game = known_game(slug)
    return bool(game and game.viewer)


def viewer_script(slug: str) -> bytes:
    game = known_game(slug)
    if not (game and game.viewer):
        raise NotFound
    return game.viewer.read_bytes()


def map_preview(slug: str, text: str) -> MapPreview | None:
    """None if the game cannot draw this map. A map of results played elsewhere is only a name."""
    game = known_game(slug)
    if not (game and game.preview_map and text):
        return None
    try:
        setup, frame = game.preview_map(text)
    except InputError:
        return None
    position = orjson.dumps({"setup": setup, "frame": frame, "seats": game.max_seats})
    return MapPreview(slug, bool(game.viewer), position.decode())
