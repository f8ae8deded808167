"""Work on a large stage is done in another thread, so that leases and other competitions do not wait for it."""

import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy

from django.db import connection

from orchestrator.infra.guard import Guard, SettingAside
from orchestrator.models import Entrant, Stage

log = logging.getLogger(__name__)

LARGE = 50
"""A stage is large if its competition has more entrants than this."""
THREADS = 4
REST_FOR_WORK = 3
"""A step rests so many times as long as it took, since it may read every entrant to find that nothing is due."""
LONGEST_REST = 3.0

Step = Callable[[Stage], object]


class LargeStages:
    """Every step is safe beside any other, as it must be for two coordinators."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS, "large-stages")
        self._runs: dict[tuple[str, int], Future[float]] = {}

    def each(self, guard: Guard, doing: str, stages: Iterable[Stage], step: Step) -> None:
        """As `Guard.each`, but a large stage's step is only begun, and only if its last run and rest are over."""
        for stage in stages:
            if Entrant.objects.filter(competition=stage.competition_id).order_by()[LARGE:].exists():
                guard.leave(doing, stage)
                self._begin(doing, stage, step)
            else:
                guard.each(doing, [stage], step)

    def _begin(self, doing: str, stage: Stage, step: Step) -> None:
        key = (doing, stage.pk)
        last = self._runs.get(key)
        if last and not (last.done() and last.result() <= time.monotonic()):
            return
        # A copy, since the pass goes on using its own.
        self._runs[key] = self._threads.submit(_run, doing, deepcopy(stage), step)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


def _run(doing: str, stage: Stage, step: Step) -> float:
    """Returns when its rest ends."""
    started = time.monotonic()
    try:
        guard = SettingAside()
        guard.each(doing, [stage], step)
        errors = guard.errors
    except Exception as error:
        errors = [error]
        connection.close()
    for failure in errors:
        log.error("%s %s failed, and will be tried again.", doing, stage.name, exc_info=failure)
    ended = time.monotonic()
    return ended + (LONGEST_REST if errors else min(REST_FOR_WORK * (ended - started), LONGEST_REST))
