"""How a built program is started: the `launch` of a Program, which only workers read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from games.interface import Fault, Launch
from workers.building.build_host import BuildHost, Toolchain
from workers.building.compiling import BuildFailed, values_of
from workers.building.languages import Language, expand, memory_values
from workers.building.uploads import Source
from workers.contract import Limits
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import Spec

LAUNCH_FORMAT = 1
MAX_CHECK_BYTES = 4096


def launch_of(source: Source, language: Language) -> dict[str, Any]:
    launch = {"format": LAUNCH_FORMAT, "values": values_of(source, language)}
    if own := source.launch:
        more = {"args": list(own.args), "paths": list(own.paths), "uses_runtime": own.uses_runtime}
        return launch | {"run": list(own.run or language.run), **more}
    if source.settings.run:
        return launch | {"run": ["sh", "-c", source.settings.run]}
    return launch | {"run": list(source.project.run or language.run)}


def command_of(launch: Mapping[str, Any], limits: Limits, args: Sequence[str] = ()) -> list[str]:
    """The heap's size is filled in last, since one build may play under different limits."""
    command = expand(launch["run"], {**launch["values"], **memory_values(limits.memory_mb)})
    args = [*launch.get("args", ()), *args]
    if not args or command[:2] not in (["sh", "-c"], ["bash", "-c"]):
        return [*command, *args]
    shell, _, script, *words = command
    if not any(place in script for place in ("$@", "$*", "$1")):
        script = f'{script.rstrip().rstrip(";")} "$@"'
    return [shell, "-c", script, *(words or [shell]), *args]


def check_launch(
    build_host: BuildHost,
    toolchain: Toolchain,
    wanted: Launch,
    launch: Mapping[str, Any],
    files: Mapping[str, bytes],
    limits: Limits,
    on_tick: Callable[[], None],
) -> list[str]:
    """Starts a built upload with its launcher's `check`, and returns what that says of it. Raises BuildFailed."""
    output = CappedLog(MAX_CHECK_BYTES)
    spec = Spec(
        command_of(launch, limits, wanted.check),
        toolchain.tool_mounts.environment,
        files=files,
        mounts=toolchain.tool_mounts.mounts,
        aliases=wanted.paths,
        memory_mb=limits.build_memory_mb,
        processes=limits.processes,
        scratch_mb=limits.scratch_mb,
        merge_output=True,
    )
    with closing(build_host.host.start(spec)) as box:
        finished = run_to_end(box, limits.build_seconds, output.add, on_tick)
    if finished.fault is Fault.TIMEOUT:
        raise BuildFailed(f"The bot took more than {limits.build_seconds} s to load.")
    if finished.fault is Fault.MEMORY:
        raise BuildFailed(f"The bot used more than {limits.build_memory_mb} MB of memory as it loaded.")
    if finished.status:
        raise BuildFailed(f"The bot does not start. {output.text.strip()}".strip(), output.text)
    return [line.strip() for line in output.text.splitlines() if line.strip()]
