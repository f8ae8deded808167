"""From an upload to a program that any worker with its language can run."""

import gzip
import io
import re
import tarfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from games.errors import HostFailure, InputError
from games.interface import Game
from games.runtimes.pins import Pin
from workers.building.build_host import BuildHost, Toolchain
from workers.building.compiling import BuildFailed, compile_source, shown
from workers.building.dependencies import DOES_NOT_START, explained, failed_start, note_on
from workers.building.launching import LAUNCH_FORMAT, check_launch, command_of, launch_of
from workers.building.packages.environments import Environment, environment_for, with_packages
from workers.building.packages.game_runtimes import with_game_runtime
from workers.building.projects.project import Needs
from workers.building.runtimes import how_to_add
from workers.building.toolchains import MissingToolchain
from workers.building.uploads import Source, read_source
from workers.cache import cached_only
from workers.contract import LANGUAGES_ARE, BuildReport, Limits, Program, digest_of, with_languages
from workers.logs import CappedLog
from workers.sandbox.cores import own_core


def build_upload(
    build_host: BuildHost,
    content: bytes,
    filename: str,
    limits: Limits,
    log: CappedLog | None = None,
    on_tick: Callable[[], None] = lambda: None,
    game: Game | None = None,
    runtime: Pin | None = None,
) -> BuildReport:
    """A built program's artifact is left in the build host's cache. Raises HostFailure only for failures of ours.

    `runtime` is for a referee. A bot gets its game's if the game's launcher says so.
    """
    try:
        source = read_source(content, filename, limits, build_host.languages, game.launcher if game else None)
    except InputError as error:
        return BuildReport(status="refused", error=_with_languages_at_hand(build_host, str(error)))
    if game and source.launch and source.launch.uses_runtime:
        runtime = game.runtime
    return build_source(build_host, source, limits, log or CappedLog(limits.log_kb * 1024), on_tick, runtime)


def build_source(
    build_host: BuildHost,
    source: Source,
    limits: Limits,
    log: CappedLog,
    on_tick: Callable[[], None],
    runtime: Pin | None = None,
) -> BuildReport:
    slug = source.language
    try:
        toolchain = build_host.toolchain_to_build(source)
    except MissingToolchain as missing:
        language = build_host.languages[slug]
        error = f"This bot is written in {language.title}, but {missing}. {how_to_add(language)} {LANGUAGES_ARE}"
        error = with_languages(error, set(build_host.titles_at_hand()) - {language.title})
        return BuildReport(status="needs-language", language=slug, error=error, repairs=source.repairs)
    needs = source.project.needs
    toolchain, environment = _equipped(build_host, toolchain, runtime, needs, log, on_tick)
    key = _cache_key(build_host, source, toolchain, limits)
    if environment:
        key += f" {environment}"
    if report := _recalled(build_host, key):
        return report
    title = toolchain.language.title
    log.say(toolchain.version if toolchain.version.startswith(title) else f"{title}: {toolchain.version}")
    launch = launch_of(source, toolchain.language)
    parameters = source.settings.parameters
    checked: list[str] = []
    installed = _notes_on(build_host, toolchain, needs, environment)
    try:
        with own_core():
            built = compile_source(
                source, toolchain.language, toolchain.tool_mounts, build_host.host, limits, log, on_tick
            )
            if source.launch and source.launch.check:
                checked = check_launch(build_host, toolchain, source.launch, launch, built.files, limits, on_tick)
            elif needs and needs.at_start:
                command = command_of(launch, limits)
                if lack := failed_start(build_host, toolchain, needs, command, built.files, limits, on_tick):
                    if environment is None:
                        raise BuildFailed(f"The bot does not start: {lack}", lack)
                    if environment.outage:
                        raise HostFailure(f"{environment.outage} A program needs its packages to start: {lack}")
                    checked = [f"{DOES_NOT_START} {lack}"]
    except BuildFailed as failure:
        if environment and environment.outage:
            raise HostFailure(
                f"{environment.outage} A program does not build without its packages: {failure}"
            ) from None
        error = str(failure)
        if needs and environment is None and re.search(needs.sign, failure.output):
            error = f"{explained(build_host, toolchain, needs)} {error}"
        if hint := next((hint for hint in toolchain.language.hints if hint.when.search(failure.output)), None):
            error = f"{hint.message} {error}"
            if hint.language and _has(build_host, hint.language):
                repairs = [*source.repairs, f"It was built as {build_host.languages[hint.language].title}."]
                other = replace(source, language=hint.language, repairs=repairs)
                return build_source(build_host, other, limits, log, on_tick, runtime)
        repairs = [*source.repairs, *installed] if environment else source.repairs
        return BuildReport(status="refused", language=slug, error=error, repairs=repairs, log=log.text)
    program = Program(
        artifact=build_host.cache.add(pack_artifact(built.files)),
        language=slug,
        runtime=toolchain.version,
        command=shown(command_of(launch, limits, parameters.args)),
        launch=launch,
        parameters=parameters,
        runtimes=list(toolchain.runtimes),
        packages=environment.packages if environment else None,
    )
    notes = [*built.notes, *installed, *checked]
    for line in (*notes, f"Built. It runs as: {program.command}"):
        log.say(line)
    repairs = [*source.repairs, *notes]
    report = BuildReport(status="built", language=slug, program=program, repairs=repairs, log=log.text)
    build_host.cache.remember(key, report.model_dump_json().encode())
    return report


def _equipped(
    build_host: BuildHost,
    toolchain: Toolchain,
    runtime: Pin | None,
    needs: Needs | None,
    log: CappedLog,
    on_tick: Callable[[], None],
) -> tuple[Toolchain, Environment | None]:
    """With the game's runtime and the program's own packages. The second is None without a requirements.txt."""
    tools = with_game_runtime(build_host, toolchain.tool_mounts, runtime)
    environment = None
    if needs and needs.requirements is not None and "python2" not in toolchain.language.tools:
        environment = environment_for(build_host, tools, runtime, needs, log, on_tick)
        tools = with_packages(build_host, tools, environment.packages, cached_only)
    return replace(toolchain, tool_mounts=tools), environment


def _notes_on(
    build_host: BuildHost, toolchain: Toolchain, needs: Needs | None, environment: Environment | None
) -> list[str]:
    if environment and not environment.is_off:
        return list(environment.notes)
    return [note_on(build_host, toolchain, needs)] if needs else []


def check_runtime(build_host: BuildHost, name: str, program: Program, log: str) -> None:
    """Raises HostFailure if the log of a crash at start shows that our toolchain is not the one that built it."""
    toolchain = build_host.toolchain_for(program)
    if not program.runtime.endswith(toolchain.version) and (sign := toolchain.language.mismatch) and sign.search(log):
        raise HostFailure(
            f"{name} was built with {program.runtime}, and does not start with this worker's {toolchain.version}. "
            "Give every worker the same toolchains, or upload the bot again."
        )


def _with_languages_at_hand(build_host: BuildHost, refusal: str) -> str:
    return with_languages(refusal, build_host.titles_at_hand()) if "The languages" in refusal else refusal


def _has(build_host: BuildHost, slug: str) -> bool:
    with suppress(MissingToolchain):
        return bool(build_host.toolchain(slug))
    return False


def _cache_key(build_host: BuildHost, source: Source, toolchain: Toolchain, limits: Limits) -> str:
    files = sorted((path, digest_of(data)) for path, data in source.files.items())
    tools = f"{toolchain.language.model_dump_json()} {toolchain.tool_mounts} {build_host.host.means is None}"
    project = replace(source.project, files={})
    start = f"{source.entry} {source.launch}" if source.launch else source.entry
    return f"build {LAUNCH_FORMAT} {files} {start} {project} {source.repairs} {tools} {limits.model_dump_json()}"


def _recalled(build_host: BuildHost, key: str) -> BuildReport | None:
    with suppress(ValueError, FileNotFoundError):
        report = BuildReport.model_validate_json(build_host.cache.recall(key) or b"")
        if report.program and build_host.cache.read(report.program.artifact, cached_only):
            return report
    return None


def pack_artifact(files: Mapping[str, bytes]) -> bytes:
    """Like games.bundles.pack, but lightly compressed: a Lisp image is 50 MB."""
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", mtime=0, compresslevel=1) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
