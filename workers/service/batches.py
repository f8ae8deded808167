"""The matches of one claim: which are still to be played, and which results the site has not been sent."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence

from workers.contract import MB, MatchOrder
from workers.contract.batches import BatchReport, Result
from workers.playing.runner import Played

MAX_HELD_BYTES = 8 * MB


class Batch:
    """The slot's thread plays it. Another may close it and take its results at any time."""

    def __init__(self, orders: Sequence[MatchOrder]) -> None:
        self.is_single = len(orders) == 1
        self.begun: list[MatchOrder] = []
        self._waiting = deque(orders)
        self._unplayed: list[str] = []
        self._results: list[Result] = []
        self._files: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[MatchOrder]:
        while True:
            with self._lock:
                if not self._waiting:
                    return
                self.begun.append(self._waiting.popleft())
            yield self.begun[-1]

    def add(self, order: MatchOrder, played: Played, seconds: float) -> None:
        with self._lock:
            self._results.append(Result(attempt=order.attempt, report=played.report, seconds=seconds))
            self._files |= played.files

    @property
    def should_report(self) -> bool:
        with self._lock:
            return not self._waiting or sum(map(len, self._files.values())) > MAX_HELD_BYTES

    def close(self) -> None:
        """No more of its matches are to begin."""
        with self._lock:
            self._unplayed += [order.attempt for order in self._waiting]
            self._waiting.clear()

    def take(self) -> tuple[BatchReport, dict[str, bytes]]:
        """All that the site has not been told, with its files. Each thing is given out once."""
        with self._lock:
            taken = BatchReport(results=self._results, unplayed=self._unplayed), self._files
            self._results = []
            self._unplayed = []
            self._files = {}
        return taken
