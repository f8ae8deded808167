"""A competition file with everything that it names read in and checked, before anything is stored."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from games.errors import InputError
from games.interface import Game, GameMap
from games.matches.map_files import MAX_MAPS, maps_in_file, max_file_mb
from games.matches.options import checked_options
from games.matches.parameters import Parameters
from games.registry import find_game
from orchestrator.naming import slug_for
from orchestrator.reads.students import MAX_MB as MAX_ROSTER_MB
from ringside.competition_files.document import BotTable, Document, parse, read_text
from workers.contract import MB, Limits, digest_of
from workers.local import Upload, limits_for, upload_of

HOUSE = "house:"
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", ".ds_store"}


@dataclass(frozen=True)
class PlannedBot:
    name: str
    upload: Upload | None
    """None for a house bot as it is shipped."""
    eligible: bool
    starting_data: Sequence[tuple[str, bytes]] = ()
    parameters: Parameters = field(default_factory=Parameters)
    house_name: str = ""
    """For a house bot that has another name, parameters or starting data: which it is."""
    reference_only: bool = False
    """A stage's `against` names it, and `bots` does not."""

    def fingerprinted(self) -> list[Any]:
        source = HOUSE + self.house_name if self.house_name else self.upload and digest_of(self.upload.content)
        parts: list[Any] = [self.name, source, self.eligible]
        parts += [[path, digest_of(content)] for path, content in self.starting_data]
        if parameters := self.parameters.model_dump(exclude_defaults=True):
            parts.append(orjson.dumps(parameters, option=orjson.OPT_SORT_KEYS).decode())
        return parts


@dataclass(frozen=True)
class Plan:
    document: Document
    game: Game
    bots: Sequence[PlannedBot]
    maps: Sequence[GameMap]
    """Without the generated ones."""
    secret_maps: Sequence[Sequence[GameMap]] = ()
    """Likewise, for each stage."""
    roster: bytes = b""

    @property
    def slug(self) -> str:
        return self.document.slug or slug_for(self.document.name)

    @property
    def fingerprint(self) -> str:
        """Of all that decides the games, but for what comes with Ringside: an upgrade must not stop a resumption."""
        return self._fingerprint(self.document)

    def outline(self, limits: Mapping[str, Any] | None = None) -> str:
        """The fingerprint that it would have with no options, and with only these limits."""
        stages = [stage.model_copy(update={"options": {}}) for stage in self.document.stages]
        bare = {"options": {}, "limits": Limits.model_validate(limits or {}), "stages": stages}
        return self._fingerprint(self.document.model_copy(update=bare))

    def _fingerprint(self, document: Document) -> str:
        unsaid = {"game", "bots", "maps", "description", "roster"}
        settings = document.model_dump(mode="json", exclude_defaults=True, exclude=unsaid)
        bots = [bot.fingerprinted() for bot in self.bots]
        maps = self.maps if self.document.maps else []
        parts = [repr(settings.pop("seed", None)), self.game.slug, settings, bots, maps]
        return digest_of(orjson.dumps([*parts, self.secret_maps] if any(self.secret_maps) else parts))


def read_plan(path: Path) -> Plan:
    document = parse(read_text(path), str(path))
    try:
        return plan_of(document, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def plan_of(document: Document, base: Path) -> Plan:
    game = find_game(document.game, base)
    limits = limits_for(game, **document.limits.model_dump(exclude_unset=True))
    document = _with_checked_options(document, game).model_copy(update={"limits": limits})
    bots = [bot for table in document.bots for bot in _bots(table, game, base, document.limits)]
    document, references = _with_references(document, bots, game, base)
    listed = len(bots)
    bots += references
    times = Counter(bot.name.casefold() for bot in bots)
    for bot in bots:
        if times[bot.name.casefold()] > 1:
            raise InputError(
                f"two bots are called {bot.name}. A bot is named after its folder or file. "
                'Rename one, or list it as { path = "…", name = "…" }.'
            )
    if listed < game.fewest_seats and any(stage.format not in ("gauntlet", "solo") for stage in document.stages):
        raise InputError(f"{game.title} needs at least {game.fewest_seats} bots, and `bots` names {listed}.")
    if any(stage.generated_secret_maps for stage in document.stages) and not game.generate_map:
        raise InputError(f"{game.title} has no map generator, so leave out `generated_secret_maps`.")
    secret = [_all_maps(stage.secret_maps, game, base) for stage in document.stages]
    if document.generated_maps and not game.generate_map:
        raise InputError(f"{game.title} has no map generator, so leave out `generated_maps`.")
    roster = _roster(document.roster, base) if document.roster else b""
    if document.maps is None:
        return Plan(document, game, bots, [] if document.generated_maps else game.maps(), secret, roster)
    return Plan(document, game, bots, _all_maps(document.maps, game, base), secret, roster)


def _roster(written: str, base: Path) -> bytes:
    path, *others = _paths(written, base, "roster")
    if others:
        raise InputError(f"`roster` is one file, and {written} fits {len(others) + 1}.")
    try:
        with path.open("rb") as file:
            # One byte more than the limit is enough for the file to be refused.
            return file.read(MAX_ROSTER_MB * MB + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _with_references(
    document: Document, listed: Sequence[PlannedBot], game: Game, base: Path
) -> tuple[Document, list[PlannedBot]]:
    """Turns each path in an `against` into the names of its bots, and returns those that `bots` lacks."""
    known = {bot.name.casefold(): bot for bot in listed}
    added: list[PlannedBot] = []

    def names(written: str) -> list[str]:
        if written.lower().startswith(HOUSE) or written.casefold() in known:
            return [written]
        found = _bots(BotTable(path=written, eligible=False), game, base, document.limits)
        for bot in found:
            if known.setdefault(bot.name.casefold(), bot) is bot or known[bot.name.casefold()].upload != bot.upload:
                added.append(replace(bot, reference_only=True))
        return [bot.name for bot in found]

    stages = [
        stage.model_copy(update={"against": [name for written in stage.against for name in names(written.strip())]})
        for stage in document.stages
    ]
    return document.model_copy(update={"stages": stages}), added


def _with_checked_options(document: Document, game: Game) -> Document:
    """Typed, and in one spelling and order, so that the fingerprint goes by what they mean."""
    shared = _options(game, document.options, {}, "[options]")
    stages = [
        stage.model_copy(update={"options": _options(game, stage.options, shared, f"the options of stage {number}")})
        for number, stage in enumerate(document.stages, start=1)
    ]
    return document.model_copy(update={"options": shared, "stages": stages})


def _options(game: Game, given: Mapping[str, Any], inherited: Mapping[str, Any], place: str) -> dict[str, Any]:
    try:
        own = checked_options(game.options, given, game.title)
        game.checked_options({**inherited, **own})
    except InputError as error:
        misplaced = [name for name in given if name in Document.model_fields and f"`{name}`" in str(error)]
        advice = f" The file's own `{misplaced[0]}` goes above the first line in square brackets." if misplaced else ""
        raise InputError(f"in {place}: {error}{advice}") from None
    return dict(sorted(own.items()))


def _bots(table: BotTable, game: Game, base: Path, limits: Limits) -> Sequence[PlannedBot]:
    parameters = table.parameters
    has_parameters = parameters != Parameters()
    if has_parameters and game.engine:
        raise InputError(f"{game.title} starts its bots itself, so {table.path} takes no args, environment or options.")
    data = _starting_data(table.starting_data, base, limits) if table.starting_data else ()
    if table.path.lower().startswith(HOUSE):
        house = upload_of(HOUSE + table.path[len(HOUSE) :].strip(), game)
        if not (table.name or data or has_parameters):
            return [PlannedBot(house.name, None, table.eligible)]
        return [PlannedBot(table.name or house.name, house, table.eligible, data, parameters, house.name)]
    uploads = [upload_of(str(path), game, limits=limits) for path in _paths(table.path, base, "bot")]
    return [PlannedBot(table.name or upload.name, upload, table.eligible, data, parameters) for upload in uploads]


def _starting_data(written: str, base: Path, limits: Limits) -> list[tuple[str, bytes]]:
    """What is in a folder, or else the files named."""
    files: list[tuple[str, bytes]] = []
    size = 0
    for top in _paths(written, base, "starting data"):
        root = top if top.is_dir() else top.parent
        for path in top.rglob("*") if top.is_dir() else [top]:
            name = path.relative_to(root).as_posix()
            if not (path.is_file() and _is_wanted(name)):
                continue
            size += path.stat().st_size
            if size > limits.learning_mb * MB or len(files) == limits.learning_files:
                raise InputError(
                    f"{written} is over the limit of {limits.learning_mb} MB in {limits.learning_files:,} files."
                )
            try:
                files.append((name, path.read_bytes()))
            except OSError as error:
                raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return sorted(files)


def _all_maps(listed: Sequence[str], game: Game, base: Path) -> list[GameMap]:
    maps: dict[GameMap, None] = {}
    for written in listed:
        for one in _maps(written, game, base):
            maps[one] = None
            if len(maps) > MAX_MAPS:
                raise InputError(f"with {written} there are over {MAX_MAPS:,} maps, the most for a competition.")
    return list(maps)


def _maps(written: str, game: Game, base: Path) -> Iterable[GameMap]:
    """Files, or else the game's own map of that name."""
    own = [one for one in game.maps() if one.name.casefold() == written.casefold()]
    if own and not (base / written).exists():
        return own
    return (one for path in _paths(written, base, "map") for one in _maps_in(path, game))


def _maps_in(path: Path, game: Game) -> Sequence[GameMap]:
    if path.is_dir():
        raise InputError(f'{path} is a folder. To play every map in it, write "{path.name}/*".')
    text = read_text(path, max_file_mb(game))
    try:
        return maps_in_file(game, path.stem, text)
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
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], name
