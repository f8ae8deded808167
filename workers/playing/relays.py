"""A stand-in for a bot, for an engine that insists on starting the bots itself.

    engine's sandbox                          worker           bot's sandbox
    engine ── run.sh ── cat ──▶ `in`  pipe ──▶ Relay ──▶ standard input
                     ◀─ cat ◀── `out` pipe ◀──       ◀── standard output

The two named pipes are all that the engine's sandbox has of the bot. The bot starts when the engine runs the script,
and is frozen once the script has gone. In between the engine keeps the clock.
"""

import os
import select
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from games.errors import HostFailure
from games.interface import Fault, SeatFault
from workers.contract import Limits
from workers.playing.seats import BotSeat
from workers.sandbox.spec import read_ready

# The newline tells us that both pipes are open. A background command's input must be named, or it gets /dev/null.
SCRIPT = """#!/bin/sh
mkdir "$TMPDIR/.relay-{number}" 2>/dev/null || {{ echo "A bot can be started only once in a match." >&2; exit 1; }}
exec 3<&0 4<{folder}/out 5>{folder}/in
echo >&5
cat <&3 >&5 2>/dev/null 4<&- &
exec cat <&4 3<&- 5>&-
"""


class Relay:
    def __init__(self, seat: BotSeat, folder: Path, seen_as: str, limits: Limits) -> None:
        self.seat = seat
        self.command = f"{seen_as}/run.sh"
        self._folder = folder
        self._limits = limits
        folder.mkdir()
        folder.chmod(0o755)
        (folder / "run.sh").write_text(SCRIPT.format(number=folder.name, folder=shlex.quote(seen_as)))
        (folder / "run.sh").chmod(0o755)
        for name in ("in", "out"):
            os.mkfifo(folder / name)
            (folder / name).chmod(0o666)
        self._in: int | None = os.open(folder / "in", os.O_RDONLY | os.O_NONBLOCK)
        self._out: int | None = os.open(folder / "out", os.O_RDWR | os.O_NONBLOCK)
        self._to_bot = self._to_engine = b""
        self._started = self._answered = self._ended = False
        self._logging = True
        self._cpu = 0.0

    def register(self, poller: select.poll) -> None:
        """Neither side is read while what it last said is undelivered, so nothing piles up here."""
        box = self.seat.box
        if self._to_bot:
            poller.register(box.stdin, select.POLLOUT)
        elif self._in is not None:
            poller.register(self._in, select.POLLIN)
        if self._started and self._out is not None:
            poller.register(self._out, select.POLLOUT if self._to_engine else 0)
            if not self._to_engine and not self._ended:
                poller.register(box.stdout, select.POLLIN)
        if self._logging:
            poller.register(box.stderr, select.POLLIN)

    def move(self, ready: Mapping[int, int]) -> None:
        box = self.seat.box
        if box.stderr in ready and (chunk := read_ready(box.stderr)) is not None:
            self.seat.log.add(chunk, max(len(self.seat.turn_ms), 1))
            self._logging = bool(chunk)
        if self._in is not None and self._in in ready:
            self._hear_engine(self._in)
        if self._to_bot:
            self._to_bot = _rest_after_writing(box.stdin, self._to_bot)
        if box.stdout in ready and (chunk := read_ready(box.stdout)) is not None:
            self._to_engine = chunk
            self._answered = True
            self._charge()
            if not self._to_engine:
                self._bot_ended()
        if self._out is not None:
            if self._to_engine:
                self._to_engine = _rest_after_writing(self._out, self._to_engine)
            if self._ended or ready.get(self._out, 0) & (select.POLLERR | select.POLLHUP):
                box.freeze()
                os.close(self._out)
                self._out = None

    def _hear_engine(self, pipe: int) -> None:
        if (chunk := read_ready(pipe)) is None:
            return
        if not chunk:
            os.close(pipe)
            self._in = None
            self.seat.box.close_stdin()
        elif not self._started:
            self._start()
            chunk = chunk[1:]
        elif self._answered:
            # We cannot see the engine's turns, so one begins whenever it speaks after the bot has.
            self._answered = False
            self.seat.turn_ms.append(0.0)
        self._to_bot = chunk

    def _start(self) -> None:
        assert self._out is not None
        self._started = True
        # Opened for writing alone, the pipe tells us when its reader has gone.
        with suppress(OSError):
            writer = os.open(self._folder / "out", os.O_WRONLY | os.O_NONBLOCK)
            os.dup2(writer, self._out, inheritable=False)
            os.close(writer)
        self.seat.turn_ms.append(0.0)
        self.seat.box.resume()

    def _charge(self) -> None:
        before = self._cpu
        self._cpu = max(self.seat.box.usage().cpu, self._cpu)
        self.seat.turn_ms[-1] = round(self.seat.turn_ms[-1] + (self._cpu - before) * 1000, 2)

    def _bot_ended(self) -> None:
        self._ended = True
        self.watch()
        status = self.seat.exit_status = self.seat.box.stop()
        if status < 0:
            raise HostFailure("A bot's sandbox was killed from outside.")
        # Once its input has been closed, the engine is done with it, and how it leaves is its own business.
        if status and self._in is not None and not self.seat.fault:
            self.seat.fault = SeatFault(Fault.CRASH, f"crashed (exit status {status})")

    def watch(self) -> None:
        if self._started and not self.seat.fault and self.seat.box.out_of_memory():
            self.seat.fault = SeatFault(Fault.MEMORY, f"used more than {self._limits.memory_mb} MB of memory")
            self.seat.box.stop()

    def close(self) -> None:
        for pipe in (self._in, self._out):
            if pipe is not None:
                os.close(pipe)
        self._in = self._out = None


def _rest_after_writing(pipe: int, data: bytes) -> bytes:
    try:
        return data[os.write(pipe, data) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:
        return b""
