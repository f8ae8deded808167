"""How a game runs programs of its own, such as a referee or an engine. Each gets a sandbox, as a bot does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from games.runtimes.pins import Pin


@dataclass(frozen=True)
class Job:
    """A command that has one language's tools."""

    language: str
    command: Sequence[str]
    files: Mapping[str, bytes]
    """What its working folder starts with."""
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Name in the working folder -> a folder of the host, read-only."""
    saves: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict)
    """Folders that hold a bot's learning data, each with the files that it starts with."""
    memory_mb: int = 1024
    processes: int = 256
    runtime: Pin | None = None
    """Mounted for it, as for a referee."""


@dataclass(frozen=True, eq=False)
class Referee:
    """A program in a game's folder, built in the same way as a bot."""

    files: Mapping[str, bytes]
    memory_mb: int
    relays: bool
    """Whether it starts the bots itself, through commands that relay to their sandboxes."""
    runtime: Pin | None = None
    """Mounted for it, with its Python packages importable and its folder named by RINGSIDE_RUNTIME."""


class Process(Protocol):
    """A running program. It is ended with the match."""

    relays: Sequence[str]
    """A command for each seat, if they were asked for."""

    def write(self, data: bytes) -> None:
        """Never blocks: it is delivered during `read`."""

    def read(self, patience: float) -> bytes | None:
        """Its next line, or None at the end. Raises HostFailure after `patience` seconds without one."""

    def post_mortem(self) -> str:
        """End it, and say how it ended and what it last wrote to standard error."""

    def faults(self) -> Mapping[int, tuple[str, str]]:
        """Seat -> (fault, detail), for the relayed bots that have crashed or run out of memory."""

    def saved(self, folder: str) -> tuple[Mapping[str, bytes], str]:
        """End it, and return the new and changed files in one of its `saves`, and what was not kept and why."""


class Machine(Protocol):
    def compile(self, job: Job) -> Mapping[str, bytes]:
        """Run a build to its end, and return its working folder. Cached. Raises InputError if it fails."""

    def unpack(self, content: bytes, name: str) -> Mapping[str, bytes]:
        """The files of an archive inside an upload, under the upload's limits. Raises InputError."""

    def start(self, job: Job) -> Process: ...

    def start_referee(self, referee: Referee) -> Process: ...
