"""A sandboxed bot as a game sees it: text in, lines out, and frozen whenever it is not its turn."""

import os
import select
import signal
from collections.abc import Callable, Mapping
from time import monotonic
from typing import NamedTuple, NoReturn

from games.errors import HostFailure
from games.interface import Fault, SeatFault
from workers.contract import Limits
from workers.playing.clock import Clock
from workers.playing.drawings import DrawingLog
from workers.sandbox.cores import stolen_seconds
from workers.sandbox.spec import WATCH_SECONDS, Box, read_ready

OVERSLEPT_SECONDS = 0.25
"""If we wake this much later than we asked, it was we who were paused, and the bot is not charged for it."""
STARVED_FACTOR = 10
STARVED_SECONDS = 5
"""A turn that lasts this many limits and seconds without using up its time shows a host too busy to be fair."""
MAX_QUOTE_LENGTH = 1000
QUICK_MS = 1
QUICK_BYTES = 1024
"""No limit on output is lower than this, so an answer that fits needs no check for a flood."""


class _Wanted(NamedTuple):
    """Where an answer ends."""

    until: str | None
    until_prefix: str | None
    lines: int


class BotSeat:
    def __init__(
        self,
        name: str,
        box: Box,
        limits: Limits,
        on_tick: Callable[[], None] = lambda: None,
        options: Mapping[str, str | int | float | bool] | None = None,
        new_box: Callable[[], Box] | None = None,
    ) -> None:
        """`on_tick` is called every WATCH_SECONDS of thinking, and may raise to abandon the match."""
        self.name = name
        self.options: Mapping[str, str | int | float | bool] = options or {}
        self.charged = 0.0
        self.turn: int | None = None
        self.log = DrawingLog(limits.log_kb * 1024)
        self.turn_ms: list[float] = []
        self.exit_status: int | None = None
        """Set if it ended by itself."""
        self.fault: SeatFault | None = None
        self._limits = limits
        self._on_tick = on_tick
        self._new_box = new_box
        self._attach(box)

    def _attach(self, box: Box) -> None:
        self.box = box
        self._clock = Clock(box.usage, stolen_seconds)
        self._unsent = bytearray()
        self._partial = b""
        self._lines: list[str] = []
        self._last_answer: list[str] = []
        self._searched = 0
        self._unwatched = 0.0
        self._ended = self._waiting_to_send = self._cut_short = False
        self._poller = select.poll()
        self._poller.register(box.stdout, select.POLLIN)
        self._poller.register(box.stderr, select.POLLIN)
        self._only_output = [(box.stdout, select.POLLIN)]

    def send(self, text: str) -> None:
        if not self.fault:
            self._unsent += text.encode()

    def restart(self) -> None:
        assert self._new_box, "only a match's seats can be restarted"
        if not self.fault:
            self._stop()
            self.box.close()
            if self.log.text:
                self.log.say("[The referee started the bot again.]", self.turn)
            self._attach(self._new_box())

    def note(self, text: str) -> None:
        self.log.say(f"[Referee: {text.strip()}]", self.turn or max(len(self.turn_ms), 1))

    def receive(
        self, seconds: float, until: str | None = None, *, until_prefix: str | None = None, lines: int = 1
    ) -> list[str]:
        if self.fault:
            self.charged = 0.0
            raise self.fault
        clock = self._clock
        clock.start_turn(seconds)
        self._deliver()
        self._searched = 0
        answer = self._answer(until, until_prefix, lines) if self._lines else None
        elapsed = 0.0
        if answer is None or self._unsent:
            started = monotonic()
            self.box.resume()
            delay = monotonic() - started
            clock.excused = delay if delay < OVERSLEPT_SECONDS else OVERSLEPT_SECONDS
            # Most quick bots answer whole, at once and with nothing to log. That takes one look, and no loop.
            first = b""
            if answer is None and self._poller.poll(QUICK_MS) == self._only_output:
                first = read_ready(self.box.stdout, QUICK_BYTES) or b""
                answer = self._first_answer(first, until, until_prefix, lines)
            elapsed = monotonic() - started
            if elapsed > OVERSLEPT_SECONDS:
                elapsed = QUICK_MS / 1000
            self._unwatched += elapsed
            if self._unwatched >= WATCH_SECONDS:
                self._watch(elapsed, seconds)
            if answer is None or self._unsent:
                wanted = _Wanted(until, until_prefix, lines)
                answer, elapsed = self._think(seconds, wanted, answer, elapsed, len(first))
            self.box.freeze()
        charged = clock.end_turn(elapsed, seconds)
        if charged > seconds:
            self._fail(Fault.TIMEOUT, f"took more than {seconds:g} s", charged)
        self._charge(charged)
        self._last_answer = answer
        return answer

    def _first_answer(self, chunk: bytes, until: str | None, prefix: str | None, count: int) -> list[str] | None:
        """As `_take_output` and then `_answer`, but quicker where the chunk is one whole answer and no more."""
        if until and until.isalpha() and prefix is None and not (self._lines or self._partial):
            text = chunk.decode("utf-8", "replace")
            before, _, after = text.lower().partition(until)
            if after == "\n" and before[-1:] in "\n" and "\r" not in text:
                return text.split("\n")[:-2]
        self._take_output(chunk)
        return self._answer(until, prefix, count)

    def _charge(self, seconds: float) -> None:
        self.charged = seconds
        # Rounding to two places would take five times as long.
        self.turn_ms.append(round(seconds * 100_000) / 100)

    def _think(
        self, seconds: float, wanted: _Wanted, answer: list[str] | None, elapsed: float, written: int
    ) -> tuple[list[str], float]:
        """The rest of a turn that has lasted `elapsed` so far, and in which it has `written` so many bytes."""
        box = self.box
        most_output = self._limits.output_kb * 1024
        left = max(seconds - elapsed, 0.0)
        late = False
        last = monotonic()
        # Its turn is not over until its input is in the pipe, or input for a bot that never reads would pile up.
        while answer is None or self._unsent:
            if self._ended:
                self._crashed(self._clock.end_turn(elapsed, seconds))
            if late:
                self._cut_short = answer is None
                slow = "took more than" if answer is None else "did not read its input within"
                self._fail(Fault.TIMEOUT, f"{slow} {seconds:g} s", max(seconds, seconds - left))
            # Having found it late, look once more: its answer may have come while we were reading the clock.
            late = left < 0
            wait = 0.0 if late else min(WATCH_SECONDS, left + 0.001)
            for descriptor, _ in self._poller.poll(wait * 1000):
                if descriptor == box.stdout:
                    written += self._read_output()
                    if written > most_output:
                        charged = self._clock.end_turn(elapsed, seconds)
                        self._fail(Fault.ILLEGAL, f"wrote more than {_size(most_output)} in one turn", charged)
                    if answer is None:
                        answer = self._answer(*wanted)
                elif descriptor == box.stderr:
                    self._read_log()
                else:
                    self._deliver()
            now = monotonic()
            step = now - last
            last = now
            if step > wait + OVERSLEPT_SECONDS:
                step = wait
            elapsed += step
            left -= step
            self._unwatched += step
            if self._unwatched >= WATCH_SECONDS:
                self._watch(elapsed, seconds)
            elif left > 0:
                continue
            if not late and (answer is None or self._unsent):
                left = self._clock.left(elapsed, seconds)
                if left >= 0 and elapsed > seconds * STARVED_FACTOR + STARVED_SECONDS:
                    if self._clock.crowded_itself(elapsed):
                        self._fail(Fault.TIMEOUT, f"took more than {seconds:g} s", elapsed)
                    raise HostFailure("The host is too busy to give a bot its time.")
        return answer, elapsed

    def _watch(self, elapsed: float, seconds: float) -> None:
        self._unwatched = 0.0
        self._on_tick()
        if self.box.out_of_memory():
            self._fail(Fault.MEMORY, "", self._clock.end_turn(elapsed, seconds))

    def _deliver(self) -> None:
        if self._unsent:
            try:
                del self._unsent[: os.write(self.box.stdin, self._unsent)]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                self._unsent.clear()
        if self._waiting_to_send != bool(self._unsent):
            self._waiting_to_send = not self._waiting_to_send
            if self._waiting_to_send:
                self._poller.register(self.box.stdin, select.POLLOUT)
            else:
                self._poller.unregister(self.box.stdin)

    def _read_output(self) -> int:
        if (chunk := read_ready(self.box.stdout)) is None:
            return 0
        if not chunk:
            self._ended = True
            self._poller.unregister(self.box.stdout)
        if not chunk and self._partial:
            chunk = b"\n"  # The output ended in mid-line.
        self._take_output(chunk)
        return len(chunk)

    def _take_output(self, chunk: bytes) -> None:
        whole, newline, self._partial = (self._partial + chunk).rpartition(b"\n")
        if newline:
            text = whole.decode(errors="replace")
            lines = text.split("\n")
            if "\r" in text:
                lines = [line.rstrip("\r") for line in lines]
            self._lines += lines

    def _read_log(self) -> None:
        if chunk := read_ready(self.box.stderr):
            self.log.add(chunk, self.turn or len(self.turn_ms) + 1)
        elif chunk is not None:
            self._poller.unregister(self.box.stderr)

    def _answer(self, until: str | None, prefix: str | None, count: int) -> list[str] | None:
        lines = self._lines
        if until is None and prefix is None:
            if len(lines) < count:
                return None
            answer = lines[:count]
            del lines[:count]
            return answer
        for index in range(self._searched, len(lines)):
            if prefix is not None and lines[index].lstrip().startswith(prefix):
                self._lines = lines[index + 1 :]
                return lines[: index + 1]
            if until is not None and lines[index].strip().lower() == until:
                self._lines = lines[index + 1 :]
                return lines[:index]
        self._searched = len(lines)
        return None

    def _crashed(self, charged: float) -> NoReturn:
        status = self.exit_status = self.box.stop()
        if status < 0:
            raise HostFailure("A bot's sandbox was killed from outside.")
        how = f"exit status {status}"
        if status - 128 in set(signal.Signals):
            how += f", {signal.Signals(status - 128).name}"
        self._fail(Fault.CRASH, f"crashed ({how})" if status else "exited before the game was over", charged)

    def _fail(self, fault: Fault, detail: str, charged: float) -> NoReturn:
        # Running out of memory looks like a crash, or like a timeout if it was a helper process that was killed.
        if self.box.out_of_memory():
            fault = Fault.MEMORY
            detail = f"used more than {self._limits.memory_mb} MB of memory"
        self._stop()
        self._charge(charged)
        self.fault = SeatFault(fault, detail)
        raise self.fault

    def explain(self, verdict: Fault | None) -> None:
        """A verdict is public and quotes nothing, so what the bot wrote goes in its private log."""
        turn = self.turn or len(self.turn_ms)
        if verdict is Fault.ILLEGAL and not self.fault and self._last_answer:
            self.log.say(f"[Its last answer on standard output was {_quoted(self._last_answer)}]", turn)
        elif verdict is Fault.TIMEOUT and self._cut_short:
            begun = list(self._lines)
            if self._partial:
                begun.append(self._partial.decode(errors="replace"))
            if begun:
                self.log.say(f"[Time ran out before the end of its answer, which began {_quoted(begun)}]", turn)
            elif len(self.turn_ms) == 1:
                self.log.say("[Nothing arrived from its standard output. If it did print, it needs to flush.]", turn)

    def finish(self, grace: float) -> None:
        """Close its input, and give it `grace` seconds in which to save its files and leave."""
        if not self.fault and self.turn_ms:
            self._clock.end_turn(0.0, 0.0)
            started = looked = monotonic()
            self.box.resume()
            while not self._ended:
                self._deliver()
                if not self._unsent:
                    self.box.close_stdin()
                for descriptor, _ in self._poller.poll(WATCH_SECONDS * 1000):
                    if descriptor == self.box.stdout:
                        self._ended = read_ready(descriptor) == b""
                    elif descriptor == self.box.stderr:
                        self._read_log()
                if not self._ended and (now := monotonic()) - looked >= WATCH_SECONDS:
                    looked = now
                    elapsed = now - started
                    starved = elapsed > grace * STARVED_FACTOR
                    if starved or self._clock.left(elapsed, grace) < 0 or self.box.out_of_memory():
                        break
            if self._ended:
                self.exit_status = self.box.stop()
        self._stop()
        if self.exit_status and not self.fault:
            # Many bots end in a traceback at the end of their input, which would otherwise look like a crash.
            self.log.say(f"[It ended with status {self.exit_status} after the game was over, which is not a fault.]")

    def _stop(self) -> None:
        self.box.stop()
        while chunk := read_ready(self.box.stderr):
            self.log.add(chunk, self.turn or len(self.turn_ms) + 1)


def _quoted(lines: list[str]) -> str:
    text = ", ".join(repr(line[:MAX_QUOTE_LENGTH]) for line in lines[:MAX_QUOTE_LENGTH])
    return text if len(text) <= MAX_QUOTE_LENGTH else f"{text[:MAX_QUOTE_LENGTH]}…"


def _size(count: int) -> str:
    return f"{count // 2**20} MB" if count % 2**20 == 0 else f"{count // 1024} kB"
