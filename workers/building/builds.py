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
from workers.building.build_host import BuildHost, Toolchain
from workers.building.compiling import BuildFailed, compile_source, shown
from workers.building.dependencies import explained, failed_start, note_on
from workers.building.launching import LAUNCH_FORMAT, check_launch, command_of, launch_of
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
) -> BuildReport:
    """A built program's artifact is left in the build host's cache. Raises HostFailure only for failures of ours."""
    try:
        source = read_source(content, filename, limits, build_host.languages, game.launcher if game else None)
    except InputError as error:
        return BuildReport(status="refused", error=_with_languages_at_hand(build_host, str(error)))
    return build_source(build_host, source, limits, log or CappedLog(limits.log_kb * 1024), on_tick)


def build_source(
    build_host: BuildHost, source: Source, limits: Limits, log: CappedLog, on_tick: Callable[[], None]
) -> BuildReport:
    slug = source.language
    try:
        toolchain = build_host.toolchain_to_build(source)
    except MissingToolchain as missing:
        language = build_host.languages[slug]
        error = f"This bot is written in {language.title}, but {missing}. {how_to_add(language)} {LANGUAGES_ARE}"
        error = with_languages(error, set(build_host.titles_at_hand()) - {language.title})
        return BuildReport(status="needs-language", language=slug, error=error, repairs=source.repairs)
    key = _cache_key(build_host, source, toolchain, limits)
    if report := _recalled(build_host, key):
        return report
    title = toolchain.language.title
    log.say(toolchain.version if toolchain.version.startswith(title) else f"{title}: {toolchain.version}")
    launch = launch_of(source, toolchain.language)
    parameters = source.settings.parameters
    checked: list[str] = []
    needs = source.project.needs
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
                    raise BuildFailed(f"The bot does not start: {lack}", lack)
    except BuildFailed as failure:
        error = str(failure)
        if needs and re.search(needs.sign, failure.output):
            error = f"{explained(build_host, toolchain, needs)} {error}"
        if hint := next((hint for hint in toolchain.language.hints if hint.when.search(failure.output)), None):
            error = f"{hint.message} {error}"
            if hint.language and _has(build_host, hint.language):
                repairs = [*source.repairs, f"It was built as {build_host.languages[hint.language].title}."]
                return build_source(
                    build_host, replace(source, language=hint.language, repairs=repairs), limits, log, on_tick
                )
        return BuildReport(status="refused", language=slug, error=error, repairs=source.repairs, log=log.text)
    program = Program(
        artifact=build_host.cache.add(pack_artifact(built.files)),
        language=slug,
        runtime=toolchain.version,
        command=shown(command_of(launch, limits, parameters.args)),
        launch=launch,
        parameters=parameters,
        runtimes=list(toolchain.runtimes),
    )
    notes = [*built.notes, note_on(build_host, toolchain, needs)] if needs else built.notes
    notes = [*notes, *checked]
    for line in (*notes, f"Built. It runs as: {program.command}"):
        log.say(line)
    repairs = [*source.repairs, *notes]
    report = BuildReport(status="built", language=slug, program=program, repairs=repairs, log=log.text)
    build_host.cache.remember(key, report.model_dump_json().encode())
    return report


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
