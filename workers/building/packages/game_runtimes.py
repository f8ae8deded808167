"""A game's runtime, as sandboxes see it."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from games.errors import HostFailure, MissingEngine
from games.runtimes import store
from games.runtimes.pins import SITE_PACKAGES, Pin
from workers.building.build_host import BuildHost
from workers.building.runtimes import pinned_runtimes
from workers.building.toolchains import MissingToolchain, ToolMounts, combined
from workers.contract import MB, digest_of, runtime_name
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import SYSTEM_PATH, Mount, Spec

BYTECODE_SECONDS = 600
BYTECODE_MB = 1024
# Python reads bytecode of this kind without looking at the source's time, which unpacking changes.
COMPILE = """
import importlib.util, pathlib, py_compile, sys
top = pathlib.Path(sys.argv[1])
for path in top.rglob("*.py"):
    if "tests" not in path.relative_to(top).parts:
        try:
            target = "bytecode/" + importlib.util.cache_from_source(path.relative_to(top))
            py_compile.compile(path, target, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
        except Exception:
            pass
"""


def game_runtimes(build_host: BuildHost) -> list[store.Runtime]:
    """Those of its runtimes that are not a language's."""
    for_languages = {*pinned_runtimes(), *(language.runtime for language in build_host.languages.values())}
    return [runtime for runtime in build_host.runtimes if runtime.name not in for_languages]


def runtime_for(build_host: BuildHost, pin: Pin) -> store.Runtime:
    """The pinned one, unless the match is to be played with another of its name. Raises HostFailure."""
    wanted = build_host.game_runtime
    try:
        return store.require(wanted if wanted and runtime_name(wanted) == pin.name else pin)
    except MissingEngine as missing:
        raise HostFailure(str(missing)) from None


def with_game_runtime(build_host: BuildHost, tools: ToolMounts, pin: Pin | None) -> ToolMounts:
    """`tools`, and the runtime if there is one. Raises HostFailure if it is not installed.

    RINGSIDE_RUNTIME names its folder, its packages come first on PYTHONPATH, and its programs first on PATH.
    """
    return with_runtime(build_host, tools, runtime_for(build_host, pin)) if pin else tools


def with_runtime(build_host: BuildHost, tools: ToolMounts, runtime: store.Runtime) -> ToolMounts:
    sandboxed = build_host.host.means is not None
    seen_as = runtime.mount_point if sandboxed else str(runtime.folder)
    environment = {"RINGSIDE_RUNTIME": seen_as}
    if (runtime.folder / SITE_PACKAGES).is_dir():
        environment["PYTHONPATH"] = f"{seen_as}/{SITE_PACKAGES}"
    if (runtime.folder / "bin").is_dir():
        rest = tools.environment.get("PATH") or (SYSTEM_PATH if sandboxed else os.environ.get("PATH", SYSTEM_PATH))
        environment["PATH"] = f"{seen_as}/bin:{rest}"
    mounts = (Mount(runtime.folder, seen_as),) if sandboxed else ()
    return combined([tools, ToolMounts(mounts, environment, runtime.id)])


def compile_runtime(build_host: BuildHost, runtime: store.Runtime, say: store.Say = lambda _: None) -> None:
    """Sandboxes cannot write to a runtime, so without this each would compile its packages afresh.

    It is done once for each Python, and not at all where the runtime's folder is read-only.
    """
    folder = runtime.folder
    if not (folder / SITE_PACKAGES).is_dir() or not os.access(folder, os.W_OK):
        return
    with suppress(MissingToolchain, OSError):
        python = build_host.toolchain("python")
        mark = folder / f".compiled-{digest_of(python.version.encode())[:12]}"
        if not mark.exists():
            say(f"Compiling the Python packages of {runtime.name}, so that matches start sooner.")
            with store.reminders(say, "Still compiling"):
                add_bytecode(build_host, with_runtime(build_host, python.tool_mounts, runtime), folder / SITE_PACKAGES)
            mark.touch()


def add_bytecode(
    build_host: BuildHost, tools: ToolMounts, packages: Path, on_tick: Callable[[], None] = lambda: None
) -> None:
    """Compiles every module in a folder, in a sandbox and with the Python that will import it."""
    sandboxed = build_host.host.means is not None
    seen_as = "/opt/compiling" if sandboxed else str(packages)
    spec = Spec(
        ["python3", "-I", "-c", COMPILE, seen_as],
        tools.environment,
        mounts=[*tools.mounts, Mount(packages, seen_as)],
        outputs={"bytecode": BYTECODE_MB * MB},
        memory_mb=2048,
        merge_output=True,
    )
    with closing(build_host.host.start(spec)) as box:
        run_to_end(box, BYTECODE_SECONDS, lambda _: None, on_tick)
        compiled = box.collect("bytecode", BYTECODE_MB * MB, 200_000).files
    for name, content in compiled.items():
        target = packages / name
        if target.parent.name != "__pycache__" or not target.parent.parent.is_dir():
            raise HostFailure(f"Compiling Python packages left a stray file, {name}.")
        target.parent.mkdir(exist_ok=True)
        target.parent.chmod(0o755)
        # A match may be importing from this folder.
        unfinished = target.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(content)
        unfinished.chmod(0o644)
        unfinished.replace(target)
