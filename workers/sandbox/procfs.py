"""Time and memory read from a sandbox's own /proc, for hosts that give us no cgroup."""

import os

from workers.sandbox.spec import Usage

PAGE = os.sysconf("SC_PAGE_SIZE")
TICKS = os.sysconf("SC_CLK_TCK")


class Watcher:
    def __init__(self, proc: int) -> None:
        self._proc = proc
        self._threads: dict[str, tuple[int, int]] = {}
        self._cpu_ns = self._waited_ns = 0
        self._ticks = 0

    def _read(self, path: str) -> bytes:
        """Empty if the process has just ended."""
        try:
            descriptor = os.open(path, os.O_RDONLY, dir_fd=self._proc)
            try:
                return os.read(descriptor, 4096)
            finally:
                os.close(descriptor)
        except OSError:
            return b""

    def _list(self, path: str) -> list[str]:
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY, dir_fd=self._proc)
            try:
                return [name for name in os.listdir(descriptor) if name.isdigit()]
            finally:
                os.close(descriptor)
        except OSError:
            return []

    def _stat(self, path: str) -> list[bytes]:
        """The fields from the state onwards. The name before them may hold anything."""
        return self._read(f"{path}/stat").rpartition(b")")[2].split()

    def _tasks(self) -> list[list[str]]:
        """Each process's threads. The sandbox's pid 1 is ours, and is left out."""
        return [[f"{pid}/task/{tid}" for tid in self._list(f"{pid}/task")] for pid in self._list(".") if pid != "1"]

    def usage(self) -> Usage:
        threads = {}
        queued = False
        ticks = sum(map(int, self._stat("1")[13:15]))
        for tasks in self._tasks():
            if tasks:
                ticks += sum(map(int, self._stat(tasks[0].partition("/")[0])[11:15]))
            for task in tasks:
                if fields := self._read(f"{task}/schedstat").split():
                    cpu = int(fields[0])
                    waited = int(fields[1])
                    threads[task] = (cpu, waited)
                    cpu_before, waited_before = self._threads.get(task, (0, 0))
                    self._cpu_ns += max(0, cpu - cpu_before)
                    self._waited_ns += max(0, waited - waited_before)
                queued = queued or self._stat(task)[:1] == [b"R"]
        self._threads = threads
        # Ticks are coarse, but include threads and children that came and went between two looks.
        self._ticks = max(self._ticks, ticks)
        waits = {task: waited / 1e9 for task, (_, waited) in threads.items()}
        return Usage(max(self._cpu_ns / 1e9, self._ticks / TICKS), self._waited_ns / 1e9, queued, waits)

    def holds_more_than(self, limit: int) -> bool:
        resident = {}
        for tasks in self._tasks():
            # A process whose first thread has ended shows its memory only through the others.
            for task in tasks:
                if pages := int((self._read(f"{task}/statm").split() or [b"0", b"0"])[1]):
                    resident[task] = pages * PAGE
                    break
        # Forked processes share pages. Dividing them up is slow, so it is done only when it could matter.
        if sum(resident.values()) <= limit:
            return False
        return sum(self._share(*each) for each in resident.items()) > limit

    def _share(self, task: str, resident: int) -> int:
        words = self._read(f"{task}/smaps_rollup").split()
        if b"Pss:" in words:
            return int(words[words.index(b"Pss:") + 1]) * 1024
        return resident if self._read(f"{task}/statm").split()[1:2] not in ([], [b"0"]) else 0
