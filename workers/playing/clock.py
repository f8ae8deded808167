"""What a turn costs a bot.

It is charged the time that passed, less the time that it spent waiting for its core or that a hypervisor took the
core away, and never less than the time that it computed. So a busy host costs it nothing, and crowding its own core
earns it nothing.
"""

from collections.abc import Callable

from workers.sandbox.spec import Usage

UNREAD_SHARE = 0.02
MAX_UNREAD = 0.01
"""Reading the counters costs more than a quick turn does, so quick turns share one reading. The doubt that this
leaves is at most this share of the limit, and these seconds, and it goes to the bot."""


def _allowed_doubt(limit: float) -> float:
    return min(MAX_UNREAD, limit * UNREAD_SHARE)


class Clock:
    def __init__(self, usage: Callable[[], Usage], stolen: Callable[[], float] = lambda: 0.0) -> None:
        self._usage = usage
        self._stolen = stolen
        self._stolen_before: float | None = None
        """From the first look at the clock in this turn: a quick turn needs none."""
        self._base = usage()
        self._unread = 0.0
        self._limit = self._doubt = 0.0
        self.excused = 0.0
        """Seconds of this turn before the bot was certainly running: we may have had to wait for the core."""
        self._suspected: tuple[float, float] | None = None

    def _read(self) -> tuple[Usage, float, float]:
        usage = self._usage()
        stolen = 0.0 if self._stolen_before is None else self._stolen() - self._stolen_before
        waited = usage.waited - self._base.waited + self.excused + stolen
        return usage, usage.cpu - self._base.cpu - self._unread, waited

    def start_turn(self, limit: float) -> None:
        """Turns with a longer limit may have left more doubt than this one allows."""
        if limit != self._limit:
            self._limit = limit
            self._doubt = _allowed_doubt(limit)
        if self._unread > self._doubt:
            self._base = self._usage()
            self._unread = 0.0

    def left(self, elapsed: float, limit: float) -> float:
        """Seconds until it is worth asking again; negative once the bot is certainly out of time."""
        usage, cpu, waited = self._read()
        if self._stolen_before is None:
            self._stolen_before = self._stolen()
        left = limit - max(cpu, elapsed - waited)
        if left >= 0 or cpu > limit or not usage.queued:
            self._suspected = None
            return left
        # The scheduler records a wait only when it ends. Once the bot has run again, the earlier moment can be judged.
        if self._suspected and usage.cpu > self._suspected[1]:
            if self._suspected[0] - waited > limit:
                return left
            self._suspected = None
        self._suspected = self._suspected or (elapsed, usage.cpu)
        return 0.0

    def crowded_itself(self, elapsed: float) -> bool:
        """Whether a turn that has gone on far too long is the bot's own doing, rather than a busy host's."""
        return self._usage().only_crowded_itself(self._base, elapsed)

    def end_turn(self, elapsed: float, limit: float) -> float:
        """The time charged for a turn that was answered. It is over the limit only if the bot computed too long:
        an answer that we were slow to notice was not late."""
        self._suspected = None
        if self._unread + elapsed < (self._doubt if limit == self._limit else _allowed_doubt(limit)):
            self._unread += elapsed
            self._stolen_before = None
            return elapsed
        self._base, cpu, waited = self._read()
        self._unread = 0.0
        self._stolen_before = None
        return max(0.0, cpu, min(limit, elapsed - waited))
