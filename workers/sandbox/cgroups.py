"""Limits, freezing and accounting by cgroups: v2, v1, or the mixture of a hybrid host.

Freezing is by v2 only: v1's freezer is ten times slower than a signal, and keeps a killed process alive.
"""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from games.errors import HostFailure

PREFIX = "ringside-"
MAX_SPARES = 8
HOST_RAN_SHORT = "The worker's host ran out of memory. Give it more, or give it fewer slots."
_numbers = itertools.count()
_spares: list["Cgroup"] = []
_spares_lock = threading.Lock()


@dataclass(frozen=True)
class Parents:
    """The folders in which we may make cgroups. `memory` and `pids` equal `unified` on a v2 host."""

    unified: str | None = None
    memory: str | None = None
    pids: str | None = None

    @property
    def folders(self) -> list[str]:
        return [folder for folder in dict.fromkeys((self.unified, self.memory, self.pids)) if folder]


def name_prefix() -> str:
    """Pids repeat between containers, so the name also says which pid namespace it belongs to."""
    return f"{PREFIX}{os.stat('/proc/self/ns/pid').st_ino}-{os.getpid()}-"


def remove_stale(parents: Parents) -> None:
    """Remove the empty cgroups of workers that died together with their janitors."""
    ours = name_prefix().rsplit("-", 2)[0]
    for parent in parents.folders:
        for folder in Path(parent).glob(f"{ours}-*-*"):
            if not Path("/proc", folder.name.split("-")[2]).exists():
                with suppress(OSError):
                    folder.rmdir()


def _write(path: str, value: object) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    try:
        os.write(descriptor, str(value).encode())
    finally:
        os.close(descriptor)


def _field(descriptor: int, name: bytes) -> int:
    words = os.pread(descriptor, 4096, 0).split()
    return int(words[words.index(name) + 1])


@contextmanager
def borrowed(parents: Parents, memory_bytes: int, processes: int, janitor: int) -> Iterator["Cgroup"]:
    """Making and removing cgroups is a third of a sandbox's cost, so one that was left clean is used again.

    Spares are removed by the janitor, and so are good only while it is the same one.
    """
    wanted = parents, memory_bytes, processes, janitor
    with _spares_lock:
        if group := next((spare for spare in _spares if spare.made_for == wanted), None):
            _spares.remove(group)
    group = group or Cgroup(parents, memory_bytes, processes)
    group.made_for = wanted
    try:
        yield group
    finally:
        if group.reset():
            with _spares_lock:
                _spares.append(group)
                if len(_spares) > MAX_SPARES:
                    _spares.pop(0).remove()
        else:
            group.remove()


def _disown_spares() -> None:
    while _spares:
        _spares.pop().close()


os.register_at_fork(after_in_child=_disown_spares)


class Cgroup:
    """One sandbox's cgroups. Those of `freezer`, `cpu`, `pressure` and `events` that the host lacks are None."""

    def __init__(self, parents: Parents, memory_bytes: int, processes: int) -> None:
        self._made: list[str] = []
        self._open: list[int] = []
        self.doors: list[int] = []
        """A process joins by writing 0 to each of these, which is far quicker than being moved by its parent."""
        self.freezer = self.cpu = self.pressure = self.events = None
        self.made_for: object = None
        self._parents = parents
        self._memory_bytes = memory_bytes
        self._cpu_before = self._waited_before = 0.0
        self._name = name = f"{name_prefix()}{next(_numbers)}"
        try:
            for parent in parents.folders:
                folder = f"{parent}/{name}"
                v2 = parent == parents.unified
                os.mkdir(folder)
                self._made.append(folder)
                self.doors.append(self._keep(f"{folder}/{'cgroup.procs' if v2 else 'tasks'}", os.O_WRONLY))
                if v2:
                    self.freezer = self._keep(f"{folder}/cgroup.freeze", os.O_WRONLY)
                    self.cpu = self._keep(f"{folder}/cpu.stat")
                    with suppress(OSError):
                        pressure = self._keep(f"{folder}/cpu.pressure")
                        self.pressure = pressure if b"full" in os.pread(pressure, 4096, 0) else None
                if parent == parents.pids:
                    _write(f"{folder}/pids.max", processes)
                if parent == parents.memory:
                    _write(f"{folder}/{'memory.max' if v2 else 'memory.limit_in_bytes'}", memory_bytes)
                    swap = ("memory.swap.max", 0) if v2 else ("memory.memsw.limit_in_bytes", memory_bytes)
                    with suppress(FileNotFoundError):
                        _write(f"{folder}/{swap[0]}", swap[1])
                    self.events = self._keep(f"{folder}/{'memory.events' if v2 else 'memory.oom_control'}")
        except OSError:
            self.remove()
            raise

    def _keep(self, path: str, flags: int = os.O_RDONLY) -> int:
        self._open.append(os.open(path, flags))
        return self._open[-1]

    def _number(self, parent: str | None, file: str) -> int:
        with open(f"{parent}/{self._name}/{file}", "rb", buffering=0) as counter:
            return int(counter.read(64))

    def cpu_seconds(self) -> float | None:
        return None if self.cpu is None else _field(self.cpu, b"usage_usec") / 1e6 - self._cpu_before

    def waited_seconds(self) -> float | None:
        """Time in which all of its runnable threads were kept off the core by others."""
        if self.pressure is None:
            return None
        return int(os.pread(self.pressure, 4096, 0).rsplit(b"=", 1)[1]) / 1e6 - self._waited_before

    def killed_for_memory(self) -> bool:
        """Raises HostFailure if it was killed within its limit, because the whole host ran short."""
        if self.events is None or not _field(self.events, b"oom_kill"):
            return False
        if not self._reached_limit(self.events):
            raise HostFailure(HOST_RAN_SHORT)
        return True

    def _reached_limit(self, events: int) -> bool:
        if self._parents.memory == self._parents.unified:
            # Not `max`, which also counts each time that cached files were dropped to make room.
            return _field(events, b"oom") > 0
        try:
            peak = self._number(self._parents.memory, "memory.memsw.max_usage_in_bytes")
        except FileNotFoundError:
            peak = self._number(self._parents.memory, "memory.max_usage_in_bytes")
        return peak > 0.95 * self._memory_bytes

    def reset(self) -> bool:
        """Make it as good as new. False if its last program left any mark that the next could feel."""
        memory = self._parents.memory
        pids = self._parents.pids
        if self.events is None or not pids:
            return False
        try:
            held = self._number(
                memory, "memory.current" if memory == self._parents.unified else "memory.usage_in_bytes"
            )
            if held > self._memory_bytes // 200 or self._number(pids, "pids.current"):
                return False
            if _field(self.events, b"oom_kill") or self._reached_limit(self.events):
                return False
            if self.freezer is not None:
                os.write(self.freezer, b"0")
            self._cpu_before += self.cpu_seconds() or 0.0
            self._waited_before += self.waited_seconds() or 0.0
        except OSError:
            return False
        return True

    def close(self) -> None:
        while self._open:
            os.close(self._open.pop())

    def remove(self) -> None:
        self.close()
        while self._made:
            # One that the kernel still holds is left to the janitor.
            with suppress(OSError):
                os.rmdir(self._made.pop())
