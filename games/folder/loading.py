"""From a folder to a Game. Nothing in the folder is run, so the site can do this too."""

import os
import re
from functools import partial
from pathlib import Path

from games.errors import InputError
from games.folder.launcher import launch_for
from games.folder.manifest import LauncherTable, Manifest, RecordTable, parse_manifest
from games.folder.protocol import LIBRARY, play, referee_of
from games.folder.records import read_records
from games.interface import STAND_IN_MAP, Game, GameMap, HouseBot, Launcher, PageViewer, RecordFormat
from games.machine import Referee
from games.text import decode_text

MB = 1024 * 1024
MAX_MB = 500
MAX_FILES = 20_000
PATIENCE_SECONDS = 30
RELAY_PATIENCE_SECONDS = 600
GENERATED_MAPS = 10
"""How many a game that generates maps lists as its own, if it has no others."""
BOT_FOLDERS = ("house", "starters")
CLUTTER = {"__pycache__", "__macosx", "thumbs.db", "desktop.ini"}


def manifest_in(folder: Path) -> Path | None:
    return _child(folder, "game.toml")


def load_game(folder: Path) -> Game:
    """Raises InputError."""
    folder = Path(os.path.abspath(folder))
    try:
        if not (path := manifest_in(folder)):
            raise InputError(
                f"There is no game.toml in {folder}. `ringside new game FOLDER` makes a game to start from."
            )
        try:
            return _game(folder, parse_manifest(_text(path)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None


def game_files(folder: Path) -> dict[str, bytes]:
    """All that travels to the workers. Hidden files, such as a repository or a virtual environment, stay behind."""
    paths: list[Path] = []
    size = 0
    for inside, subfolders, names in os.walk(folder, followlinks=True):
        subfolders[:] = filter(_is_wanted, subfolders)
        wanted = [Path(inside, name) for name in names if _is_wanted(name)]
        found = [path for path in wanted if path.is_file()]
        paths += found
        size += sum(path.stat().st_size for path in found)
        if size > MAX_MB * MB or len(paths) > MAX_FILES:
            raise InputError(f"The game's folder is over the limit of {MAX_MB} MB and {MAX_FILES:,} files.")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(paths)}


def _game(folder: Path, manifest: Manifest) -> Game:
    table = manifest.referee
    check = partial(_check_generated if manifest.generates_maps else check_map, manifest.map_line)
    maps = tuple(_map(path, manifest) for path in _children(folder, "maps") if path.is_file())
    summaries = {name.lower(): summary for name, summary in manifest.house.items()}
    house = {
        path.name.lower(): HouseBot([path], summaries.get(path.name.lower(), ""))
        for path in _children(folder, "house")
        if path.is_dir()
    }
    opponent = manifest.trial_opponent.lower() if manifest.trial_opponent else None
    if unknown := sorted({*summaries, *filter(None, [opponent])} - house.keys()):
        raise InputError(f"It names the house bot {unknown[0]}, but there is no folder house/{unknown[0]}.")
    patience = table.patience_seconds or (RELAY_PATIENCE_SECONDS if table.relays else PATIENCE_SECONDS)
    rules = _child(folder, "rules.md")
    counts = manifest.seat_counts or manifest.seats
    record = manifest.record
    page = _child(folder, "viewer.html")
    files = game_files(folder)
    referee = _referee(files, manifest)
    if manifest.generates_maps and not maps:
        maps = tuple(map(generate_map, range(1, GENERATED_MAPS + 1)))
    return Game(
        slug=manifest.slug,
        title=manifest.name,
        summary=manifest.summary,
        rules=_text(rules) if rules else manifest.summary,
        min_seats=min(counts),
        max_seats=max(counts),
        preferred_seats=max(counts),
        turn_seconds=manifest.turn_seconds,
        max_turns=manifest.max_turns,
        play=partial(play, referee, patience, shows_frames=not manifest.hidden_information),
        maps=lambda: maps or (STAND_IN_MAP,),
        check_map=check,
        generate_map=generate_map if manifest.generates_maps else None,
        launcher=_launcher(files, manifest.launcher) if manifest.launcher else None,
        house_bots=house,
        trial_opponent=opponent,
        starters={path.name.lower(): [path] for path in _children(folder, "starters") if path.is_dir()},
        viewer=_child(folder, "viewer.js"),
        picture=_child(folder, "picture.svg"),
        folder=folder,
        referee_language=table.language,
        options=[option.declared_as(name) for name, option in manifest.options.items()],
        seat_counts=sorted(set(manifest.seat_counts)),
        seat_names=manifest.seat_names,
        scoring=manifest.scoring,
        sides=manifest.sides,
        page_viewer=PageViewer(page.read_bytes, record is not None, follows_live=manifest.live) if page else None,
        record=_record_format(record, referee, patience) if record else None,
        live=manifest.live,
        hidden_information=manifest.hidden_information,
        playable=manifest.playable,
        extended=page is not None
        or manifest.extended
        or _uses_library(files)
        or "requirements.txt" in map(str.lower, files),
    )


def generate_map(seed: int) -> GameMap:
    """The site runs nothing of a game's, so the map is only a seed, from which the referee makes it."""
    return GameMap(f"generated-{seed}", f"generated {seed % 2**31}\n")


def _record_format(table: RecordTable, referee: Referee, patience: float) -> RecordFormat:
    reader = partial(read_records, referee, patience) if table.readable else None
    return RecordFormat(table.title, "." + table.suffix.lstrip(".").lower(), table.joins, read_in_sandbox=reader)


def _uses_library(files: dict[str, bytes]) -> bool:
    return any(LIBRARY.stem.encode() in data for path, data in files.items() if path.lower().endswith(".py"))


def _launcher(files: dict[str, bytes], table: LauncherTable) -> Launcher:
    own = {path.partition("/")[2]: data for path, data in files.items() if path.lower().startswith("launcher/")}
    if table.entry not in own:
        raise InputError(f"The launcher's entry is {table.entry}, but there is no file launcher/{table.entry}.")
    return partial(launch_for, table, own)


def _referee(files: dict[str, bytes], manifest: Manifest) -> Referee:
    table = manifest.referee
    entry = os.path.normpath(table.entry.replace("\\", "/"))
    if entry.lower() not in map(str.lower, files):
        raise InputError(f"The referee's entry is {table.entry}, but there is no such file in the game's folder.")
    own = {path: data for path, data in files.items() if path.split("/")[0].lower() not in BOT_FOLDERS}
    settings = {"entry": entry, "language": table.language, "build": table.build, "run": table.run}
    return referee_of(own, settings, memory_mb=table.memory_mb, relays=table.relays)


def check_map(line_pattern: re.Pattern[str] | None, text: str) -> str:
    lines = [line.rstrip() for line in text.split("\n")]
    for number, line in enumerate(lines, start=1):
        if "\0" in line:
            raise InputError(f"Line {number} is not text.")
        if line and line_pattern and not line_pattern.fullmatch(line):
            raise InputError(f"Line {number}, {line[:60]!r}, does not fit this game's maps ({line_pattern.pattern}).")
    clean = "\n".join(lines).strip("\n")
    return clean and clean + "\n"


def _check_generated(line_pattern: re.Pattern[str] | None, text: str) -> str:
    is_generated = re.fullmatch(r"generated [0-9]{1,10}", text.strip())
    return check_map(None if is_generated else line_pattern, text)


def _map(path: Path, manifest: Manifest) -> GameMap:
    try:
        return GameMap(path.stem, check_map(manifest.map_line, _text(path)))
    except InputError as error:
        raise InputError(f"maps/{path.name}: {error}") from None


def _text(path: Path) -> str:
    if path.stat().st_size > MB:
        raise InputError(f"{path.name} is over the limit of 1 MB.")
    return decode_text(path.read_bytes(), path.name)


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in CLUTTER


def _child(folder: Path, name: str) -> Path | None:
    """In any letter case."""
    return (
        next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)
        if folder.is_dir()
        else None
    )


def _children(folder: Path, name: str) -> list[Path]:
    inner = _child(folder, name)
    if not inner or not inner.is_dir():
        return []
    return sorted(path for path in inner.iterdir() if _is_wanted(path.name))
