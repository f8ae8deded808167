"""Where games come from: Ringside itself, installed Python packages, and folders with a game.toml."""

import logging
import os
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from games.errors import InputError
from games.interface import Game

BUILT_IN = {"planet-wars": "games.planet_wars.game", "robocode": "games.robocode.game"}
ENTRY_POINTS = "ringside.games"
logger = logging.getLogger(__name__)


def find_game(name: str, base: Path = Path()) -> Game:
    """By slug, or by the path of a folder or its game.toml. A name from a web page must go to `installed_game`."""
    slug = name.strip().lower()
    path = base / os.path.expanduser(name.strip().replace("\\", "/"))
    if slug and slug not in BUILT_IN and os.path.exists(path):
        from games.folder.loading import load_game, manifest_in

        folder = path.parent if path.name.lower() == "game.toml" else path
        if manifest_in(folder) or slug not in _slugs():
            return load_game(folder)
    try:
        return installed_game(slug)
    except InputError as error:
        raise InputError(f"{error} A game of your own is a folder with a game.toml.") from None


def installed_game(name: str) -> Game:
    """Each is imported only when it is asked for."""
    slug = name.strip().lower()
    if slug in BUILT_IN:
        return import_module(BUILT_IN[slug]).GAME
    if slug in _plug_ins():
        return _loaded(_plug_ins()[slug])
    if slug in configured_games():
        return configured_games()[slug]
    raise InputError(f"There is no game called {name!r}. The games are: {', '.join(_slugs())}.")


def installed_games() -> list[Game]:
    """One broken package does not take the others with it."""
    games = []
    for slug in _slugs():
        try:
            games.append(installed_game(slug))
        except InputError as error:
            logger.warning("%s", error)
    return games


def is_packaged(slug: str) -> bool:
    return slug in BUILT_IN or slug in _plug_ins()


def configured_games() -> dict[str, Game]:
    """The folders that RINGSIDE_GAMES names, by slug."""
    return _configured(os.environ.get("RINGSIDE_GAMES", ""))


def _slugs() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_plug_ins(), *configured_games()]))


@cache
def _configured(setting: str) -> dict[str, Game]:
    games: dict[str, Game] = {}
    for written in filter(None, map(str.strip, setting.replace(",", os.pathsep).split(os.pathsep))):
        from games.folder.loading import load_game

        try:
            game = load_game(Path(written).expanduser())
        except InputError as error:
            raise InputError(f"RINGSIDE_GAMES: {error}") from None
        if is_packaged(game.slug) or games.setdefault(game.slug, game).folder != game.folder:
            raise InputError(f"RINGSIDE_GAMES: two games are called {game.slug}. Give {written} another `slug`.")
    return games


@cache
def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _loaded(point: EntryPoint) -> Game:
    try:
        game = point.load()
    except Exception as error:
        raise InputError(f"The game {point.name} ({point.value}) cannot be imported: {error!r}.") from error
    if not isinstance(game, Game) or game.slug != point.name:
        raise InputError(f"The entry point {point.value} must be a games.interface.Game with the slug {point.name}.")
    return game
