"""What to run in a sandbox, and what can be done with it once it has started."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Protocol

SCRATCH = "/ringside"
WORKING_FOLDER = f"{SCRATCH}/bot"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
CHUNK = 65536
WATCH_SECONDS = 0.02
"""How often a running program's memory and time are looked at."""


@dataclass(frozen=True)
class Mount:
    """A host file or folder, read-only. A relative target is inside the working folder."""

    source: Path | None
    """None is an empty folder, which costs less than a mount."""
    target: str


@dataclass(frozen=True)
class Spec:
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: Path | None = None
    """The working folder starts as this one, which is never changed. It must not change while we run, either."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """More files for the working folder."""
    mounts: Sequence[Mount] = ()
    aliases: Sequence[str] = ()
    """Absolute paths that lead to the working folder."""
    outputs: Mapping[str, int] = field(default_factory=dict)
    """Empty folders in the working folder, each with room of its own: path -> bytes."""
    memory_mb: int = 1024
    processes: int = 64
    scratch_mb: int = 64
    """For the working folder, /tmp and /dev/shm together."""
    merge_output: bool = False
    """Send standard output to standard error."""


class Usage(NamedTuple):
    cpu: float
    """Seconds computed so far."""
    waited: float
    """Seconds spent ready to run while the core was taken."""
    queued: bool = False
    """It may be waiting for the core right now, in which case that wait is not in `waited` yet."""
    waits: Mapping[str, float] = MappingProxyType({})
    """By thread, where `waited` is their sum, and so includes the time that they waited for each other."""

    def only_crowded_itself(self, before: "Usage", elapsed: float) -> bool:
        """Its waits seem to excuse most of this time, but no one thread waited long for anything but the others."""
        waits = [waited - before.waits.get(thread, 0.0) for thread, waited in self.waits.items()]
        seems_excused = self.waited - before.waited > elapsed / 2
        return seems_excused and bool(waits) and max(waits) - (self.cpu - before.cpu) < elapsed / 5


@dataclass(frozen=True)
class Collected:
    files: dict[str, bytes]
    skipped: list[str]
    """Links, pipes and other things that are not plain files with plain names."""
    excess: str = ""
    """Which limit was passed, if any; `files` is then empty."""


def read_ready(stream: int, most: int = CHUNK) -> bytes | None:
    """Empty at its end. None if nothing is there after all: a program can open its own pipe and take its words back."""
    try:
        return os.read(stream, most)
    except BlockingIOError:
        return None


class Box(Protocol):
    """A started sandbox. The program does not run until the first `resume`.

    It ends with the thread that started it. The three descriptors are ours, and never block.
    """

    stdin: int
    stdout: int
    stderr: int

    def resume(self) -> None: ...

    def freeze(self) -> None: ...

    def usage(self) -> Usage: ...

    def out_of_memory(self) -> bool:
        """Call every WATCH_SECONDS while it runs: without a cgroup, this call is the limit. Raises HostFailure."""

    def close_stdin(self) -> None: ...

    def stop(self) -> int:
        """End every process, and return the exit status: 128 + N for signal N.

        It is negative if the sandbox itself was killed from outside, which the program cannot have caused.
        """

    def collect(self, folder: str, max_bytes: int, max_files: int) -> Collected:
        """Stop, and read one of the spec's outputs, or "." for the working folder."""

    def close(self) -> None:
        """Stop, and free everything."""
