"""What pages need of a game in order to show it. All of it is public."""

from dataclasses import dataclass

import orjson

from games.errors import InputError
from orchestrator.catalogue import game_title as game_title
from orchestrator.catalogue import known_game
from orchestrator.errors import NotFound


@dataclass(frozen=True)
class MapPreview:
    game: str
    has_viewer: bool
    position: str
    """JSON for <map-preview>."""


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
