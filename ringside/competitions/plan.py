"""A competition file with everything that it names read in and checked, before anything is stored."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from games.interface import Game, GameMap, InputError
from games.registry import find_game
from orchestrator.naming import slug_for
from ringside.competitions.document import Document, parse, read_text
from workers.contract import Limits, digest_of
from workers.local import Upload, read_bot

HOUSE = "house:"
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Plan:
    document: Document
    game: Game
    bots: Sequence[Upload | str]
    """A string is the name of a house bot."""
    maps: Sequence[GameMap]

    @property
    def slug(self) -> str:
        return self.document.slug or slug_for(self.document.name)

    @property
    def fingerprint(self) -> str:
        """Of all that decides the games, but for what comes with Ringside: an upgrade must not stop a resumption."""
        settings = self.document.model_dump(mode="json", exclude_defaults=True, exclude={"bots", "maps", "description"})
        bots = [bot if isinstance(bot, str) else [bot.name, digest_of(bot.content)] for bot in self.bots]
        maps = self.maps if self.document.maps else []
        return digest_of(orjson.dumps([repr(settings.pop("seed", None)), settings, bots, maps]))


def read_plan(path: Path) -> Plan:
    document = parse(read_text(path), str(path))
    try:
        return plan_of(document, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def plan_of(document: Document, base: Path) -> Plan:
    game = find_game(document.game, base)
    bots = [bot for written in document.bots for bot in _bots(written, game, base, document.limits)]
    names = [bot if isinstance(bot, str) else bot.name for bot in bots]
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise InputError(f"two bots are called {name}. A bot is named after its folder or file: rename one.")
    if len(bots) < game.min_seats:
        raise InputError(f"{game.title} needs at least {game.min_seats} bots, and `bots` names {len(bots)}.")
    if document.maps is None:
        return Plan(document, game, bots, game.maps())
    paths = dict.fromkeys(path for written in document.maps for path in _paths(written, base, "map"))
    return Plan(document, game, bots, [_map(path, game) for path in paths])


def _bots(written: str, game: Game, base: Path, limits: Limits) -> Sequence[Upload | str]:
    if written.lower().startswith(HOUSE):
        return [read_bot(HOUSE + written[len(HOUSE) :].strip().lower(), game).name]
    return [read_bot(str(path), game, limits=limits) for path in _paths(written, base, "bot")]


def _map(path: Path, game: Game) -> GameMap:
    if path.is_dir():
        raise InputError(f'{path} is a folder. To play every map in it, write "{path.name}/*".')
    text = read_text(path)
    try:
        return GameMap(path.stem, game.check_map(text))
    except InputError as error:
        raise InputError(f"map {path}: {error}") from None


def _paths(written: str, base: Path, what: str) -> list[Path]:
    if not written or any(character < " " for character in written):
        raise InputError(f"{written!r} is not the path of a {what}. Write paths with forward slashes.")
    pattern = os.path.expanduser(written.replace("\\", "/"))
    if os.path.exists(base / pattern):
        return [(base / pattern).absolute()]
    # Letter case is ignored, as it is on the systems where many of these files are written.
    any_case = re.sub(r"\[[^]]*]|([A-Za-z])", lambda m: f"[{m[1]}{m[1].swapcase()}]" if m[1] else m[0], pattern)
    found = [name for name in glob.glob(any_case, root_dir=base, recursive=True) if _is_wanted(name)]
    if not found:
        raise InputError(f"there is no {what} at {base / pattern}. Paths are relative to the competition file.")
    return [(base / name).absolute() for name in sorted(found, key=_natural_order)]


def _is_wanted(name: str) -> bool:
    return not _CLUTTER.intersection(Path(name.lower()).parts)


def _natural_order(name: str) -> tuple[list[int | str], str]:
    """map2 before map10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())], name
