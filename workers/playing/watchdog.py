"""Stops a match that has run too long or is no longer wanted, even while a Python game loops in its own code."""

import ctypes
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from games.errors import HostFailure
from games.interface import Game
from games.matches.options import with_defaults
from workers.contract import MatchOrder
from workers.playing.threads import start_unless

BASE_SECONDS = 600
TURN_FACTOR = 4
"""By default a match may last BASE_SECONDS, and this many times as long as all of its bots may think."""
LOOK_SECONDS = 0.5
STUCK_SECONDS = 5.0

T = TypeVar("T")


class _Interrupted(BaseException):
    """Not an Exception, which a game might catch."""


def time_limit(game: Game, order: MatchOrder) -> float:
    limits = order.limits
    thinking = len(order.seats) * (limits.max_turns or game.max_turns) * (limits.turn_seconds or game.turn_seconds)
    if game.match_seconds:
        thinking = game.match_seconds(with_defaults(game.options, order.options)) or thinking
    waiting = order.person.game_seconds if order.person else 0
    return waiting + (limits.match_seconds or BASE_SECONDS + TURN_FACTOR * thinking)


@dataclass(frozen=True)
class Oversight:
    """A caller's say in a match. Both are called from another thread."""

    check: Callable[[], None] = lambda: None
    """Raises once the match is no longer wanted."""
    on_stuck: Callable[[Exception], None] = lambda _: None
    """The game could not be interrupted, so only ending its process will stop it. It is given the reason to stop."""


class Watchdog:
    """For one match, in the thread that plays it."""

    def __init__(self, seconds: float, oversight: Oversight) -> None:
        self._seconds = seconds
        self._oversight = oversight
        self._deadline = time.monotonic() + seconds
        self._player = threading.get_ident()
        self._ended = threading.Event()
        self._ending = threading.Lock()

    def check(self) -> None:
        self._oversight.check()
        if time.monotonic() > self._deadline:
            raise HostFailure(
                f"The match passed its overall time limit of {self._seconds:g} s. "
                "If the game is meant to take that long, raise `match_seconds`."
            )

    def run(self, play: Callable[[], T]) -> T:
        """Raises what `check` raises. `play` should call `check` itself wherever it waits."""
        start_unless(self._ended, self._watch, "watchdog")
        try:
            try:
                return play()
            finally:
                with self._ending:
                    self._ended.set()
        except _Interrupted:
            raise self._reason from None

    def _watch(self) -> None:
        while not self._ended.wait(LOOK_SECONDS):
            try:
                self.check()
            except Exception as reason:
                self._reason = reason
                break
        # An interruption can land anywhere, so first `play` gets the chance to notice for itself.
        if self._ended.wait(LOOK_SECONDS):
            return
        with self._ending:
            if not self._ended.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._player), ctypes.py_object(_Interrupted))
        if not self._ended.wait(STUCK_SECONDS):
            self._oversight.on_stuck(self._reason)
