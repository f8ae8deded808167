"""Which of a stage's matches are offered together. A batch saves messages, calls and transactions."""

from collections import deque
from collections.abc import Callable, Iterable
from statistics import fmean

from orchestrator.models import Match
from workers.contract.batches import HOLD_SECONDS, MAX_MATCHES

from .waiting import Work

BATCH_SECONDS = HOLD_SECONDS / 2
"""How long a batch should take to play."""
TIMED_MATCHES = 32
FEWEST_TIMED = 4
BATCHES_A_SLOT = 2
"""Batches shrink so that what is ready makes this many for each slot. A stage's last matches therefore go singly."""


def batch_size(stage: int) -> int:
    """Going by the stage's latest matches."""
    latest = Match.objects.filter(stage=stage, finished_at__isnull=False).order_by("-finished_at")
    lengths = [seconds for seconds in latest.values_list("accepted__seconds", flat=True)[:TIMED_MATCHES] if seconds]
    if len(lengths) < FEWEST_TIMED:
        return 1
    return max(int(min(BATCH_SECONDS / fmean(lengths), MAX_MATCHES)), 1)


class Line:
    """A stage's ready matches, oldest first."""

    def __init__(self, works: Iterable[Work], size: int = 1, ready: int = 0, slots: int = 1) -> None:
        """`works` may be only the first of those that are `ready`."""
        self.works = deque(works)
        self._size = size
        self._unlisted = max(ready - len(self.works), 0)
        self._slots = slots

    def take_behind(self, first: Work, can_do: Callable[[str], bool]) -> list[Work]:
        """Those that join the one which has just been taken from the front."""
        ready = 1 + len(self.works) + self._unlisted
        size = 1 if first.was_tried else min(self._size, ready // (BATCHES_A_SLOT * self._slots))
        behind: list[Work] = []
        while len(behind) < size - 1 and self.works and not self.works[0].was_tried and can_do(self.works[0].needs):
            behind.append(self.works.popleft())
        return behind
