"""Games as a worker needs them: fetched if they travel, and built for if their engine loads the bots itself."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from games.errors import HostFailure, InputError, MissingEngine
from games.folder.loading import load_game
from games.interface import Engine, Game
from games.registry import installed_game
from workers.building.archives import unpack
from workers.building.build_host import BuildHost
from workers.building.builds import build_upload, pack_artifact
from workers.building.launching import LAUNCH_FORMAT
from workers.building.toolchains import MissingToolchain
from workers.cache import Fetch
from workers.contract import BuildReport, GameRef, Limits, Program
from workers.logs import CappedLog
from workers.playing.machine import GameMachine
from workers.sandbox.cores import own_core


def game_for(build_host: BuildHost, wanted: GameRef, fetch: Fetch) -> Game:
    try:
        return _unpacked(build_host.cache.tree(wanted.bundle, fetch)) if wanted.bundle else installed_game(wanted.slug)
    except InputError as error:
        raise HostFailure(f"This worker cannot play {wanted.slug}. {error}") from None


@lru_cache(maxsize=8)
def _unpacked(tree: Path) -> Game:
    return load_game(tree)


def engine_version(build_host: BuildHost, engine: Engine) -> str:
    """Raises MissingEngine."""
    found = engine.version()
    try:
        toolchain = build_host.toolchain(engine.language)
    except MissingToolchain as missing:
        raise MissingEngine(f"{found} needs {engine.language}, but {missing}. {engine.advice}") from None
    if engine.check_toolchain:
        engine.check_toolchain(toolchain.version)
    return found


def survey_games(build_host: BuildHost, games: Iterable[Game]) -> dict[str, str | MissingEngine]:
    """Slug -> the version that can be played here, or why none can. Games in folders need only their language."""
    found: dict[str, str | MissingEngine] = {}
    for game in games:
        try:
            if game.runtime and all(runtime.name != game.runtime.name for runtime in build_host.runtimes):
                raise MissingEngine(
                    f"Its runtime is not installed. Run `ringside games install {game.slug}` on this machine, "
                    "or install it from the site's Games page."
                )
            if not game.folder and game.referee_language:
                _check_referee_language(build_host, game.referee_language)
            if not game.folder:
                found[game.slug] = engine_version(build_host, game.engine) if game.engine else version("ringside")
        except MissingEngine as missing:
            found[game.slug] = missing
    return found


def _check_referee_language(build_host: BuildHost, language: str) -> None:
    try:
        build_host.toolchain(language)
    except MissingToolchain as missing:
        raise MissingEngine(f"Its referee needs the language {language}, but {missing}.") from None


def build_for(
    build_host: BuildHost,
    game: Game | None,
    content: bytes,
    filename: str,
    limits: Limits,
    log: CappedLog | None = None,
    on_tick: Callable[[], None] = lambda: None,
) -> BuildReport:
    """As `build_upload`, which it is for a game without an engine."""
    if game is None or (engine := game.engine) is None:
        return build_upload(build_host, content, filename, limits, log, on_tick, game)
    log = log or CappedLog(limits.log_kb * 1024)
    language = engine.language
    try:
        runtime = f"{engine_version(build_host, engine)}, {build_host.toolchain(language).version}"
    except MissingEngine as missing:
        return BuildReport(status="needs-language", language=language, error=str(missing))
    log.say(runtime)
    try:
        unpacked = unpack(content, filename, limits)
        with ExitStack() as held, own_core():
            machine = GameMachine(build_host, limits, held, on_tick, log=log, build_limits=limits)
            built = engine.build(unpacked.files, filename, machine)
    except InputError as error:
        return BuildReport(status="refused", language=language, error=str(error), log=log.text)
    log.say(f"Built. The engine loads {built.entry}")
    program = Program(
        artifact=build_host.cache.add(pack_artifact(built.files)),
        language=language,
        runtime=runtime[:200],
        command=built.entry,
        launch={"format": LAUNCH_FORMAT, "entry": built.entry},
    )
    repairs = [*unpacked.repairs, *built.repairs]
    return BuildReport(status="built", language=language, program=program, repairs=repairs, log=log.text)
