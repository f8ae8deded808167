"""An episode that outlives an action which makes its rules raise, hang or run out of memory."""

import gc
import importlib
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import rules

DeadlineExceeded = importlib.import_module("kaggle_environments.errors").DeadlineExceeded
STEP_CPU_SECONDS = 5
STEP_WALL_SECONDS = 45
"""For rules that wait on a program of their own."""
REPLAY_SLACK = 5
"""A step that once just kept within its time must not fail when it is played again."""


class RulesFailed(Exception):
    pass


class _Overran(BaseException):
    """Not an Exception, which the rules might catch."""


def _overran(*_: object) -> NoReturn:
    raise _Overran("The rules did not finish the step.")


@contextmanager
def _guarded(slack: int) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_PROF, STEP_CPU_SECONDS * slack)
    signal.setitimer(signal.ITIMER_REAL, STEP_WALL_SECONDS * slack)
    try:
        yield
    except (Exception, _Overran) as error:
        raise RulesFailed(traceback.format_exception_only(error)[-1].strip()[:300]) from error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


class Episode:
    def __init__(
        self, name: str, configuration: dict, info: dict, seats: int, overage: float, on_progress: Callable[[], None]
    ) -> None:
        """`on_progress` is called for each step that is played again, since that can take long."""
        signal.signal(signal.SIGPROF, _overran)
        signal.signal(signal.SIGALRM, _overran)
        self._terms = (name, configuration, info, seats)
        self._overage = overage
        self._on_progress = on_progress
        self._played = []
        self.rewind()
        self.steps = [rules.to_json(self.environment.state)]
        self.size = len(self.steps[0])

    def rewind(self) -> None:
        """To the last good step. Rules keep state in many places, so it is reached by playing from the start."""
        self.environment = rules.start(*self._terms)
        if self._played:
            gc.collect()  # A long episode may not fit in memory twice.
        for state in self.environment.state:
            state.observation.remainingOverageTime = self._overage
        for actions, seconds in self._played:
            self._on_progress()
            self._attempt(actions, seconds, REPLAY_SLACK)

    def step(self, actions: list, seconds: list[float]) -> None:
        """An action may be an exception, as for Kaggle's `step`. After RulesFailed, call `culprits` or `rewind`."""
        self.steps.append(self._attempt(actions, seconds))
        self.size += len(self.steps[-1])
        self._played.append((actions, seconds))

    def culprits(self, actions: list, seconds: list[float]) -> dict[int, str]:
        """Seat -> the error, for each whose action breaks the rules while the rest play the default action."""
        suspects = [seat for seat, action in enumerate(actions) if not isinstance(action, Exception | None)]
        defaults = [None if seat in suspects else action for seat, action in enumerate(actions)]
        found = {}
        if not self._error_from(defaults, seconds):
            for seat in suspects:
                if error := self._error_from([*defaults[:seat], actions[seat], *defaults[seat + 1 :]], seconds):
                    found[seat] = error
        self.rewind()
        return found

    def _error_from(self, actions: list, seconds: list[float]) -> str | None:
        self._on_progress()
        self.rewind()
        try:
            self._attempt(actions, seconds)
        except RulesFailed as failure:
            return str(failure)
        return None

    def _attempt(self, actions: list, seconds: list[float], slack: int = 1) -> bytes:
        with _guarded(slack):
            return rules.to_json(self.environment.step(actions, [{"duration": each} for each in seconds]))

    def record(self) -> Iterator[bytes]:
        """As Kaggle's `toJSON`, in pieces."""
        yield rules.to_json(self.environment.heading())[:-1] + b',"steps":['
        yield b",".join(self.steps)
        yield b"]}\n"
