"""A game's own program, running in a sandbox: lines in and out, and no clock but our patience."""

import os
import select
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from time import monotonic

from games.errors import HostFailure
from games.plurals import listed
from workers.contract import MB, Limits
from workers.logs import CappedLog
from workers.playing.relays import Relay
from workers.sandbox.batch import BUSY_HOST_FACTOR
from workers.sandbox.spec import WATCH_SECONDS, Box, read_ready

MAX_LINE_BYTES = 64 * MB


class GameProcess:
    def __init__(
        self,
        box: Box,
        limits: Limits,
        on_tick: Callable[[], None],
        saves: Mapping[str, Mapping[str, bytes]] | None = None,
        relays: Sequence[Relay] = (),
    ) -> None:
        self.relays: Sequence[str] = [relay.command for relay in relays]
        self._box = box
        self._limits = limits
        self._on_tick = on_tick
        self._saves = saves or {}
        self._relays = relays
        self._log = CappedLog(1500)
        self._unsent = bytearray()
        self._partial = bytearray()
        self._lines: deque[bytes] = deque()
        self._streams = {box.stdout, box.stderr}
        self._watched = monotonic()
        box.resume()

    def write(self, data: bytes) -> None:
        self._unsent += data

    def read(self, patience: float) -> bytes | None:
        started = monotonic()
        first_look = None
        while not self._lines and self._box.stdout in self._streams:
            self._pump()
            if (now := monotonic()) - self._watched < WATCH_SECONDS:
                continue
            self._watch()
            # Time spent waiting for a core does not count against it.
            usage = self._box.usage()
            first_look = first_look or usage
            silent = max(usage.cpu - first_look.cpu, now - started - (usage.waited - first_look.waited))
            if not self._lines and (silent > patience or now - started > patience * BUSY_HOST_FACTOR):
                self._box.stop()
                raise HostFailure(f"It hung: it sent nothing for {patience:g} s.{self._last_words()}")
        return self._lines.popleft() if self._lines else None

    def _pump(self) -> None:
        box = self._box
        poller = select.poll()
        try:
            if self._unsent:
                del self._unsent[: os.write(box.stdin, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        if self._unsent:
            poller.register(box.stdin, select.POLLOUT)
        for stream in self._streams:
            poller.register(stream, select.POLLIN)
        for relay in self._relays:
            relay.register(poller)
        ready = dict(poller.poll(WATCH_SECONDS * 1000))
        for relay in self._relays:
            relay.move(ready)
        for stream in self._streams & ready.keys():
            if (chunk := read_ready(stream)) is None:
                continue
            if not chunk:
                self._streams.remove(stream)
            if stream == box.stderr:
                self._log.add(chunk)
            else:
                if not chunk and self._partial:
                    chunk = b"\n"  # The output ended in mid-line.
                self._take(chunk)

    def _take(self, chunk: bytes) -> None:
        self._partial += chunk
        if b"\n" in chunk:
            *lines, rest = bytes(self._partial).split(b"\n")
            self._lines += lines
            self._partial = bytearray(rest)
        elif len(self._partial) > MAX_LINE_BYTES:
            raise HostFailure(f"It wrote a line of more than {MAX_LINE_BYTES // MB} MB.")

    def _watch(self) -> None:
        self._watched = monotonic()
        self._on_tick()
        for relay in self._relays:
            relay.watch()
        if self._box.out_of_memory():
            raise HostFailure(self.post_mortem())

    def post_mortem(self) -> str:
        status = self._box.stop()
        how = "ran out of memory" if self._box.out_of_memory() else f"ended with exit status {status}"
        return f"It {how}.{self._last_words()}"

    def _last_words(self) -> str:
        while chunk := read_ready(self._box.stderr):
            self._log.add(chunk)
        return f" Its standard error:\n{said}" if (said := self._log.text.strip()) else ""

    def faults(self) -> Mapping[int, tuple[str, str]]:
        for relay in self._relays:
            relay.watch()
        faults = {number: relay.seat.fault for number, relay in enumerate(self._relays)}
        return {number: (fault.fault, fault.detail) for number, fault in faults.items() if fault}

    def saved(self, folder: str) -> tuple[Mapping[str, bytes], str]:
        before = self._saves[folder]
        limits = self._limits
        most_bytes = max(limits.learning_mb * MB, sum(map(len, before.values())))
        left = self._box.collect(folder, most_bytes, max(limits.learning_files, len(before)))
        problem = ""
        if left.excess:
            problem = f"It saved {left.excess}, which is over the limit, so nothing from this match was kept."
        elif left.skipped:
            problem = f"Only plain files with plain names are kept. Left out: {listed(left.skipped)}."
        return {path: content for path, content in left.files.items() if before.get(path) != content}, problem
