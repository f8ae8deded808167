"""Building and playing on this machine, with no server or database."""

import itertools
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent
from typing import Any

from games import bundles
from games.errors import InputError
from games.interface import Game, GameMap
from games.matches.learning import lay_over, quota_problem
from games.matches.names import handle_for
from games.runtimes import store
from games.seeds import seat_seed
from workers.building.build_host import BuildHost, user_cache
from workers.building.packages.game_runtimes import compile_runtime
from workers.building.packages.sources import DirectSource
from workers.building.packing import DEFAULT_LIMITS, HOUSE, Upload, read_upload
from workers.cache import cached_only
from workers.contract import GameRef, Limits, MatchOrder, PackageRules, Program, SeatOrder, seat_environment
from workers.logs import printable
from workers.playing.games import build_for
from workers.playing.runner import Played, play_match
from workers.sandbox.host import UNSANDBOXED, find_host

MAX_WARNINGS = 10


@dataclass(frozen=True)
class LocalBot:
    name: str
    program: Program
    repairs: Sequence[str] = ()
    log: str = ""

    @property
    def warnings(self) -> list[str]:
        return [line for line in self.log.splitlines() if re.search(r"(?i)warning[^ ]*: ", line)][:MAX_WARNINGS]


def limits_for(game: Game, **chosen: float | None) -> Limits:
    """The game's own, but for those that are chosen."""
    return Limits.model_validate({**game.limits, **{key: value for key, value in chosen.items() if value is not None}})


def read_bot(argument: str, game: Game, base: Path = Path(), limits: Limits = DEFAULT_LIMITS) -> Upload:
    """A bot to be built on this machine, which must have the game's engine. Raises InputError."""
    if game.engine:
        game.engine.version()
    return replace(upload_of(argument, game, base, limits), game=game)


def upload_of(argument: str, game: Game, base: Path = Path(), limits: Limits = DEFAULT_LIMITS) -> Upload:
    """A folder, an archive, one source file or house:NAME, as it would be uploaded. Raises InputError."""
    if argument.lower().startswith(HOUSE):
        name = argument[len(HOUSE) :].lower()
        if name not in game.house_bots:
            known = ", ".join(game.house_bots) or "none"
            raise InputError(f"{game.title} has no house bot called {name!r}. Its house bots are: {known}.")
        return Upload(name, f"{name}.tar.gz", bundles.pack(game.house_bots[name].all_files()), is_house_bot=True)
    if argument.lower() in game.house_bots and not (base / argument).exists():
        raise InputError(f"There is no bot at {argument}. For the house bot, write {HOUSE}{argument.lower()}.")
    return read_upload(argument, base, limits)


def open_build_host(bwrap: str | None = None, sandbox: bool = True, packages: PackageRules | None = None) -> BuildHost:
    """Raises NoSandbox. Pass `sandbox=False` only when the user has asked for that."""
    host = find_host(bwrap) if sandbox else UNSANDBOXED
    cache = user_cache()
    return BuildHost(host, cache, packages=DirectSource(cache, packages or PackageRules()))


def ensure_runtime(build_host: BuildHost | None, game: Game, say: Callable[[str], None]) -> None:
    """Installs the game's runtime if it is missing, and says so. Raises HostFailure.

    Without a build host, compiling its Python packages is left to whoever plays the game first.
    """
    if game.runtime is None:
        return
    if not store.find(game.runtime):
        say(f"{game.title} needs its runtime, which is installed once.")
        store.install([game.runtime], say)
    if build_host:
        compile_runtime(build_host, store.require(game.runtime), say)


def build_bot(build_host: BuildHost, upload: Upload, limits: Limits = DEFAULT_LIMITS) -> LocalBot:
    """Raises InputError, with the build's log."""
    report = build_for(build_host, upload.game, upload.content, upload.filename, limits)
    if report.program is None:
        log = f"Its build's log:\n{indent(report.log, '  ')}" if report.log.strip() else ""
        raise InputError(printable(f"{upload.name}: {report.error}\n\n{log}".strip()))
    return LocalBot(upload.name, report.program, report.repairs, report.log)


def check_seats(game: Game, bots: int) -> None:
    game.check_seats(bots)


def learning_folders(top: Path, names: Sequence[str]) -> list[Path]:
    """One for each seat. A bot that meets itself gets NAME and NAME-2."""
    folders: list[Path] = []
    for handle in map(handle_for, names):
        choices = (top / (f"{handle}-{copy}" if copy > 1 else handle) for copy in itertools.count(1))
        folders.append(next(folder for folder in choices if folder not in folders))
        try:
            folders[-1].mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Learning data cannot be kept in {folders[-1]}: {error.strerror}.") from None
    return folders


def play_bots(
    build_host: BuildHost,
    game: Game,
    bots: Sequence[LocalBot],
    game_map: GameMap,
    seed: int,
    limits: Limits = DEFAULT_LIMITS,
    learning: Sequence[Path | None] = (),
    round_number: int = 1,
    on_tick: Callable[[], None] = lambda: None,
    options: Mapping[str, Any] | None = None,
) -> Played:
    """One match. A seat with a `learning` folder finds it in read/, and its write/ is then laid over it."""
    check_seats(game, len(bots))
    folders = list(learning) or [None] * len(bots)
    handles = [handle_for(bot.name) for bot in bots]
    seats = []
    for number, (bot, folder) in enumerate(zip(bots, folders, strict=True)):
        opponents = handles[:number] + handles[number + 1 :]
        environment = seat_environment(handles[number], opponents, game_map.name, round_number, seat_seed(seed, number))
        read = {path: build_host.cache.add(data) for path, data in _learned(folder).items()}
        keep = folder is not None
        seats.append(
            SeatOrder(name=bot.name, program=bot.program, environment=environment, read=read, keep_writes=keep)
        )
    order = MatchOrder(
        attempt="local",
        lease_seconds=0,
        game=GameRef(slug=game.slug),
        map_name=game_map.name,
        map_text=game_map.text,
        seed=seed,
        limits=limits,
        seats=seats,
        options=game.all_options(options or {}),
    )
    played = play_match(build_host, game, order, cached_only, on_tick)
    reports = list(played.report.seats)
    for number, (report, folder) in enumerate(zip(reports, folders, strict=True)):
        writes = {path: played.files[digest] for path, digest in report.writes.items()}
        if folder and (problem := _keep(folder, writes, limits)):
            reports[number] = report.model_copy(update={"writes": {}, "write_problem": problem})
    return Played(played.report.model_copy(update={"seats": reports}), played.files)


def _learned(folder: Path | None) -> dict[str, bytes]:
    return bundles.files_in([folder]) if folder else {}


def _keep(folder: Path, writes: dict[str, bytes], limits: Limits) -> str:
    """Returns why nothing was kept, if so."""
    learned = _learned(folder)
    merged = lay_over(learned, writes)
    sizes = [len(content) for content in merged.values()]
    if overrun := quota_problem(sizes, limits.learning_files, limits.learning_mb):
        return overrun
    try:
        for path in learned.keys() - merged.keys():
            (folder / path).unlink()
        for path, content in writes.items():
            target = folder / path
            if target.is_dir():
                shutil.rmtree(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    except OSError as error:
        return f"{error.filename} could not be written: {error.strerror}."
    return ""
