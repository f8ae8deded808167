"""Finding each language's tools on this host, and making them reachable inside a sandbox."""

import glob
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from games.runtimes.store import Runtime
from workers.building.languages import Language
from workers.sandbox.spec import SYSTEM_PATH, Mount


class MissingToolchain(Exception):
    """The message says what is missing or broken."""


@dataclass(frozen=True)
class ToolMounts:
    """What a sandbox needs in order to build and run a language."""

    mounts: tuple[Mount, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    stamp: str = ""
    """Changes when the tools or libraries do."""


def mounts_for(slug: str, language: Language, sandboxed: bool) -> ToolMounts:
    """The host's own tools. The system's are preferred; others, even in a private home, appear in /opt/<slug>."""
    search = os.pathsep.join([SYSTEM_PATH, os.environ.get("PATH", ""), os.path.dirname(sys.executable)])
    found = [shutil.which(tool, path=search if sandboxed else None) for tool in language.tools]
    if missing := [tool for tool, path in zip(language.tools, found, strict=True) if not path]:
        raise MissingToolchain(f"{missing[0]} is not installed")
    tools = [Path(path) for path in found if path]
    environment = dict(language.environment)
    watched = list(tools)
    mounts = []
    if sandboxed:
        mounts = [Mount(Path(path), path) for pattern in language.mounts for path in sorted(glob.glob(pattern))]
        if not all(_is_system(tool) and _is_system(tool.resolve()) for tool in tools):
            home = _home(language, tools[0], search)
            target = f"/opt/{slug}"
            if home in (Path.home() / ".local", Path.home(), *Path.home().parents):
                # That folder holds far more than a toolchain.
                mounts += [Mount(tool.resolve(), f"{target}/bin/{tool.name}") for tool in tools]
            else:
                mounts.append(Mount(home, target))
                programs = [home / "bin" / tool.name for tool in tools]
                watched += [path for path in programs if path.exists()]
            environment |= {"PATH": f"{target}/bin:{SYSTEM_PATH}", "LD_LIBRARY_PATH": f"{target}/lib"}
    return combined([ToolMounts(tuple(mounts), environment, _stamp(watched)), _libraries(slug, language, sandboxed)])


def runtime_mounts(slug: str, language: Language, runtime: Runtime, sandboxed: bool) -> ToolMounts:
    """`language` is its table as `in_runtime` gives it."""
    tools = [runtime.folder / "bin" / tool for tool in language.tools]
    if missing := [tool for tool in tools if not os.path.exists(tool)]:
        raise MissingToolchain(f"{missing[0]} is missing")
    seen_as = runtime.mount_point if sandboxed else str(runtime.folder)
    environment = {name: value.replace("{runtime}", seen_as) for name, value in language.environment.items()}
    environment["PATH"] = f"{seen_as}/bin:{SYSTEM_PATH if sandboxed else os.environ.get('PATH', SYSTEM_PATH)}"
    mounts = (Mount(runtime.folder, seen_as),) if sandboxed else ()
    return combined([ToolMounts(mounts, environment, _stamp(tools)), _libraries(slug, language, sandboxed)])


def _libraries(slug: str, language: Language, sandboxed: bool) -> ToolMounts:
    if not (language.libraries and language.library_variable):
        return ToolMounts()
    if sandboxed:
        paths = [f"/opt/libraries/{slug}/{number}" for number in range(len(language.libraries))]
        mounts = tuple(map(Mount, language.libraries, paths))
    else:
        paths = [str(folder) for folder in language.libraries]
        mounts = ()
    return ToolMounts(mounts, {language.library_variable: ":".join(paths)}, _stamp(language.libraries))


def _stamp(paths: Iterable[Path]) -> str:
    return " ".join(f"{path.resolve()}:{path.stat().st_size}:{path.stat().st_mtime_ns}" for path in paths)


def _is_system(tool: Path) -> bool:
    return tool.is_relative_to("/usr") or tool.is_relative_to("/bin")


def _home(language: Language, tool: Path, search: str) -> Path:
    if language.home is None:
        # A program that is not in a bin folder has no installation around it.
        return tool.resolve().parents[1] if tool.resolve().parent.name == "bin" else Path("/")
    # Version managers put a stand-in on the PATH, and only the tool itself knows where it lives.
    try:
        environment = {**os.environ, "PATH": search}
        answer = subprocess.run(language.home, env=environment, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        raise MissingToolchain(f"{tool.name} is not installed: {tool} does not run") from None
    home = Path(answer.stdout.strip())
    if not home.is_absolute() or not home.is_dir():
        raise MissingToolchain(f"{tool.name} does not say where it is installed")
    return home.resolve()


def combined(parts: Iterable[ToolMounts]) -> ToolMounts:
    """Several languages in one sandbox."""
    mounts: dict[str, Mount] = {}
    environment: dict[str, str] = {}
    stamps = []
    for part in parts:
        mounts |= {mount.target: mount for mount in part.mounts}
        stamps.append(part.stamp)
        for name, value in part.environment.items():
            if name.endswith("PATH") and name in environment:
                value = ":".join(dict.fromkeys([*value.removesuffix(f":{SYSTEM_PATH}").split(":"), environment[name]]))
            environment[name] = value
    return ToolMounts(tuple(mounts.values()), environment, " ".join(stamps))
