"""Trying a language's build recipes on a source tree, each in a fresh sandbox."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from games.errors import InputError
from games.interface import Fault
from workers.building.languages import Language, Recipe, expand, memory_values
from workers.building.repairs import RESERVED
from workers.building.toolchains import ToolMounts
from workers.building.uploads import Reach, Source, sources_of
from workers.contract import MB, Limits
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.folders import is_plain
from workers.sandbox.host import Host
from workers.sandbox.spec import Spec

BUILD_PROCESSES = 256
PRODUCTS_MB = 200
"""What a build may add to its upload."""
ERROR_LINES = (
    r"^Unhandled \S+(?: in thread (?:.*\n){0,3}?.*>)?:\n((?:\n? +\S.*\n){1,8})",
    r"^(.*(?:undefined reference|[Ee]rror(?:\[\w+]| [A-Z]+\d+)?: ).*)",
    r"^(\S+\.go:\d+:\d+: .*)",
    r"(?i)^(.*error.*)",
)
"""The line that says most about a failure: Lisp's form, most compilers', Go's, and a last guess."""


class BuildFailed(InputError):
    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


@dataclass(frozen=True)
class Compiled:
    files: Mapping[str, bytes]
    notes: list[str]


def values_of(source: Source, language: Language) -> dict[str, str]:
    """What a language's commands may mention. Paths start with ./ so that no name can pass for an option."""
    folder, name = posixpath.split(source.entry)
    stem = posixpath.splitext(name)[0]
    text = source.files.get(source.entry, b"").decode(errors="replace") if language.package else ""
    package = language.package.search(text) if language.package else None
    return {
        "entry": f"./{source.entry}",
        "folder": f"./{folder}" if folder else ".",
        "stem": stem,
        "class": f"{package[1]}.{stem}" if package else stem,
        **source.project.values,
    }


def shown(command: list[str]) -> str:
    return shlex.join("<script>" if "\n" in word else word for word in command)


def compile_source(
    source: Source,
    language: Language,
    tool_mounts: ToolMounts,
    host: Host,
    limits: Limits,
    log: CappedLog,
    on_tick: Callable[[], None] = lambda: None,
) -> Compiled:
    """Raises BuildFailed. The time limit covers all the recipes together."""
    recipes = language.build if source.entry or language.uses_every_toolchain else []
    if source.settings.build:
        recipes = [Recipe(command=["sh", "-c", source.settings.build])]
    if not recipes and not source.project.recipes:
        return Compiled(source.files, [])
    values = {**values_of(source, language), **memory_values(limits.build_memory_mb)}
    seconds_left = float(limits.build_seconds)
    tried: list[list[str]] = []
    outputs: list[str] = []
    statuses: list[int] = []
    for recipe, sources in _attempts(source, language, recipes, outputs):
        command = expand(recipe.command, values, [*source.project.options, *sources])
        if command in tried or (recipe.when and not recipe.when.search("".join(outputs))):
            continue
        log.say(("\nThat failed. Trying another way:\n" if tried else "") + (recipe.label or f"$ {shown(command)}"))
        tried.append(command)
        output = CappedLog(limits.log_kb * 1024)

        def on_output(chunk: bytes, output: CappedLog = output) -> None:
            output.add(chunk)
            # Later tries speak only if they succeed, or their noise would bury the author's real error.
            if not outputs:
                log.add(chunk)

        spec = Spec(
            command,
            tool_mounts.environment,
            files=source.files,
            mounts=tool_mounts.mounts,
            memory_mb=limits.build_memory_mb,
            processes=max(BUILD_PROCESSES, limits.processes),
            scratch_mb=max(limits.build_memory_mb // 2, limits.scratch_mb),
            merge_output=True,
        )
        with closing(host.start(spec)) as box:
            finished = run_to_end(box, seconds_left, on_output, on_tick)
            if finished.fault is Fault.TIMEOUT:
                raise BuildFailed(f"The build took more than the limit of {limits.build_seconds} s.")
            if finished.fault is Fault.MEMORY:
                raise BuildFailed(f"The build used more than the limit of {limits.build_memory_mb} MB of memory.")
            if finished.status == 0:
                made = box.collect(".", (limits.unpacked_mb + PRODUCTS_MB) * MB, 4 * limits.upload_files)
                if made.excess:
                    raise BuildFailed(f"The build left {made.excess} behind, which is over the limit.")
                if outputs:
                    log.add(output.text.encode())
                files = {path: data for path, data in made.files.items() if path.split("/")[0] not in RESERVED}
                # What the upload itself held is kept, even under a name too odd to collect.
                odd = {path: data for path, data in source.files.items() if not is_plain(path)}
                return Compiled({**odd, **files}, [recipe.note] if recipe.note else [])
        seconds_left -= finished.seconds
        outputs.append(output.text)
        statuses.append(finished.status)
    if len(tried) > 1:
        log.say("That failed too.")
    message = (
        f"The build failed: {_program_of(tried[0])} ended with exit status {statuses[0]}. {_first_error(outputs[0])}"
    )
    # The first try lacked some sources, so what stopped the next may be the real cause.
    lacks = language.widen_when
    if lacks and lacks.search(outputs[0]) and (others := [each for each in outputs if not lacks.search(each)]):
        message += f" Then another try failed: {_first_error(others[0])}"
    raise BuildFailed(message.strip(), outputs[0])


def _attempts(
    source: Source, language: Language, recipes: list[Recipe], outputs: list[str]
) -> Iterator[tuple[Recipe, Sequence[str]]]:
    """The project's own way, and then the language's. `outputs` grows as they fail."""
    project = source.project
    for recipe in project.recipes:
        yield recipe, []
    if project.sources:
        for recipe in recipes:
            if "{sources}" in recipe.command:
                yield recipe.model_copy(update={"when": None}), [f"./{path}" for path in project.sources]
        # A guess at the sources is kept only for uploads that an earlier release built that way.
        if language.secondary and outputs:
            return
    latest = ""
    for reach in Reach:
        if reach > Reach.FOLDER and not (language.widen_when and language.widen_when.search(latest)):
            break
        sources = sources_of(source, language, reach)
        before = len(outputs)
        for recipe in recipes:
            yield recipe, sources
        # More sources cannot mend one that does not compile.
        latest = "".join(outputs[before:]) or latest or "".join(outputs)


def _program_of(command: list[str]) -> str:
    """A script is given the name of the tool that it runs, as its $0."""
    return command[3] if command[:2] == ["sh", "-ec"] and len(command) > 3 else command[0]


def _first_error(output: str) -> str:
    for pattern in ERROR_LINES:
        if found := re.search(pattern, output, re.MULTILINE):
            return re.sub(r"\s*\n\s*", " ", found[1].strip()[:1000])[:300]
    return output.strip().rpartition("\n")[2][:300]
