"""What a sandbox's Python is, which decides the wheels that fit it. It need not be the Python that Ringside runs on."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import packaging

from workers.building.build_host import BuildHost
from workers.building.toolchains import MissingToolchain, ToolMounts
from workers.contract import PYTHON_RUNTIME, digest_of
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import Spec

SECONDS = 60
DESCRIBE = """
import json, platform, sys, sysconfig
from packaging import markers, tags
print(json.dumps({
    "tags": [str(tag) for tag in tags.sys_tags()],
    "markers": markers.default_environment(),
    "standard_modules": sorted(getattr(sys, "stdlib_module_names", ())),
    "binary_interface": [sysconfig.get_config_var("SOABI"), *platform.libc_ver()],
}))
"""


@dataclass(frozen=True)
class Interpreter:
    tags: Sequence[str]
    """Of the wheels that it takes, best first."""
    markers: Mapping[str, str]
    standard_modules: Sequence[str]
    binary_interface: Sequence[str]

    @property
    def version(self) -> str:
        return self.markers["python_full_version"].rstrip("+")

    @property
    def id(self) -> str:
        """Packages that were installed for one Python work with any other of the same id."""
        minor = self.markers["python_version"].replace(".", "")
        return f"{PYTHON_RUNTIME}-{minor}x{digest_of(json.dumps(self.binary_interface).encode())[:8]}"


def interpreter_of(build_host: BuildHost, tools: ToolMounts) -> Interpreter:
    """The `python3` of a sandbox with these tools. Raises MissingToolchain."""
    notes = build_host.passes or build_host.cache
    key = f"interpreter {DESCRIBE} {packaging.__version__} {tools} {build_host.host.means is None}"
    if not (described := notes.recall(key)):
        described = _describe(build_host, tools)
        with suppress(OSError):
            notes.remember(key, described)
    return Interpreter(**json.loads(described))


def _describe(build_host: BuildHost, tools: ToolMounts) -> bytes:
    library = Path(packaging.__file__).parent
    files = {f"packaging/{path.relative_to(library)}": path.read_bytes() for path in library.rglob("*.py")}
    spec = Spec(["python3", "-E", "-S", "-c", DESCRIBE], tools.environment, files=files, mounts=tools.mounts)
    output = bytearray()
    with closing(build_host.host.start(spec)) as box:
        status = run_to_end(box, SECONDS, output.extend).status
    last_line = bytes(output).strip().rpartition(b"\n")[2]
    if status:
        raise MissingToolchain(f"its Python cannot say which wheels it takes: {last_line.decode(errors='replace')}")
    return last_line
