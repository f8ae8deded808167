"""Building a wheel from a pure-Python source archive. Its code runs, so this happens in a sandbox, with no network."""

import json
import tomllib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from games.interface import Fault
from games.runtimes.pins import SITE_PACKAGES
from games.runtimes.store import open_to_all
from games.runtimes.unpacking import BadArchive, install_wheel, unpack_parts
from workers.building.build_host import BuildHost
from workers.building.projects.manifests import strings, table
from workers.building.toolchains import ToolMounts
from workers.contract import MB
from workers.logs import CappedLog, printable
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import Mount, Spec

MEMORY_MB = 2048
OUTPUT = "ringside-wheel"
WANTED = "wanted.json"
DEFAULT_TOOLS = ["setuptools>=40.8.0"]
DEFAULT_BACKEND = "setuptools.build_meta:__legacy__"
# No compiler is offered, so a package whose compiled part is optional falls back to pure Python.
ENVIRONMENT = {"CC": "false", "CXX": "false", "SOURCE_DATE_EPOCH": "315532800", "PYTHONHASHSEED": "0"}
# The hooks of PEP 517. A backend that wants more tools says so, and is called again with them.
BUILD = """
import functools, importlib, json, os, site, sys
tools, name, search, output, wanted, may_ask = json.loads(sys.argv[1])
sys.argv[1:] = []
output = os.path.abspath(output)
sys.path[:1] = map(os.path.abspath, search)
site.addsitedir(tools)
module, _, inner = name.partition(":")
backend = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
more = getattr(backend, "get_requires_for_build_wheel", list)() if may_ask else []
if more:
    with open(os.path.join(output, wanted), "w") as file:
        json.dump(more, file)
else:
    backend.build_wheel(output)
"""


@dataclass(frozen=True)
class WheelBuilder:
    build_host: BuildHost
    tools: ToolMounts
    max_bytes: int
    wheels_for: Callable[[Sequence[str]], Sequence[Path]]
    """Finds the tools that an archive asks to be built with."""
    seconds_left: Callable[[], float]
    on_tick: Callable[[], None]

    def build(self, archive: Path) -> Path:
        """The wheel is put in a folder beside the archive. Raises BadArchive."""
        if self.build_host.host.means is None:
            raise BadArchive("is a source archive, which is built only in a sandbox")
        with self.build_host.cache.scratch() as source:
            unpack_parts(archive, {".": "."}, source)
            open_to_all(source)
            system = _build_system(source)
            wanted = strings(system.get("requires")) if "requires" in system else DEFAULT_TOOLS
            made = self._run(source, system, wanted, may_ask=True)
            if WANTED in made:
                made = self._run(source, system, [*wanted, *_more_tools(made[WANTED])], may_ask=False)
        for name, content in made.items():
            if name.endswith(".whl") and "/" not in name:
                # The archive chose this name, and must not be able to replace another package's wheel.
                (wheel := archive.with_name(f"from-{archive.name}") / name).parent.mkdir()
                wheel.write_bytes(content)
                return wheel
        raise BadArchive("does not build a wheel")

    def _run(self, source: Path, system: dict, wanted: Sequence[str], may_ask: bool) -> dict[str, bytes]:
        backend = str(system.get("build-backend", DEFAULT_BACKEND))
        arguments = [f"/opt/tools/{SITE_PACKAGES}", backend, strings(system.get("backend-path")), OUTPUT, WANTED]
        output = CappedLog(16_384)
        with self.build_host.cache.scratch() as folder:
            for wheel in self.wheels_for(wanted):
                install_wheel(wheel, folder)
            open_to_all(folder)
            spec = Spec(
                ["python3", "-S", "-c", BUILD, json.dumps([*arguments, may_ask])],
                {**self.tools.environment, **ENVIRONMENT, "PYTHONPATH": ""},
                folder=source,
                mounts=[*self.tools.mounts, Mount(folder, "/opt/tools")],
                outputs={OUTPUT: self.max_bytes},
                memory_mb=MEMORY_MB,
                scratch_mb=min(3 * self.max_bytes // MB, MEMORY_MB // 2),
                merge_output=True,
            )
            with closing(self.build_host.host.start(spec)) as box:
                finished = run_to_end(box, self.seconds_left(), output.add, self.on_tick)
                if finished.fault:
                    raise BadArchive(f"ran out of {'time' if finished.fault is Fault.TIMEOUT else 'memory'} to build")
                if finished.status:
                    said = printable(output.text.strip().rpartition("\n")[2][:200]).rstrip(".")
                    raise BadArchive(f"does not build as pure Python with no network ({said})")
                return box.collect(OUTPUT, self.max_bytes, 100).files


def _build_system(source: Path) -> dict:
    manifest = source / "pyproject.toml"
    if not manifest.is_file():
        return {}
    try:
        if manifest.stat().st_size < MB:
            return table(tomllib.loads(manifest.read_text(encoding="utf-8")), "build-system")
    except (ValueError, RecursionError):
        pass
    raise BadArchive("has a pyproject.toml that cannot be read")


def _more_tools(listing: bytes) -> list[str]:
    try:
        return strings(json.loads(listing))
    except (ValueError, RecursionError):
        raise BadArchive("does not say what builds it") from None
