"""The coordinator and its threads rest while nothing happens. A worker's hello is a write, but it is no news."""

import threading
import time
from datetime import timedelta
from functools import reduce
from operator import or_

from django.db.models import Q
from django.utils import timezone

from orchestrator.models import Attempt, BuildAttempt, Lease, SetAside, SourceAttempt, Stage, Worker

from .changes import Changes, keys_given_out

QUIET_SECONDS = 120
"""At rest, everything is still looked at this often."""
AWAKE_SECONDS = 20
SIFT_SECONDS = 2

awake = threading.Event()
awake.set()


def pause(stop: threading.Event, seconds: float) -> bool:
    """For the coordinator's threads. As `stop.wait`, but it lasts longer while the coordinator rests."""
    if not stop.wait(seconds):
        awake.wait(QUIET_SECONDS)
    return stop.is_set()


class Vigil:
    """Stays awake after any news until every offer and retry that it may have begun has run out."""

    def __init__(self) -> None:
        self._changes = Changes()
        self._is_unsifted = False
        self._seen: object = None
        self._state: object = None
        self._awake_until = -float("inf")

    @property
    def is_awake(self) -> bool:
        return time.monotonic() < self._awake_until

    def look(self) -> bool:
        """Whether the database has changed in a way that needs a pass."""
        changed = self._changes.happened()
        self._is_unsifted |= changed
        if self._is_unsifted and not self._is_fresh:
            self._is_unsifted = False
            if not self._is_only_hellos():
                self._stay_awake()
        if not self.is_awake:
            awake.clear()
        return changed and self.is_awake

    def look_ahead(self) -> None:
        """Call it with the chores. It stays awake for work that runs or is to be retried, and for a stage's times."""
        if self._is_fresh:
            return
        soon = (timezone.now(), timezone.now() + timedelta(seconds=QUIET_SECONDS + AWAKE_SECONDS))
        times = ("starts_at", "deadline", "ends_at", "extensions__until")
        timed = Stage.objects.filter(reduce(or_, (Q(**{f"{name}__range": soon}) for name in times)))
        running = (model.objects.filter(state=Lease.State.RUNNING) for model in (Attempt, BuildAttempt, SourceAttempt))
        if timed.exists() or SetAside.objects.exists() or any(leases.exists() for leases in running):
            self._stay_awake()

    @property
    def _is_fresh(self) -> bool:
        """It has only just been woken, so there is no need to look for another reason to stay awake."""
        return self._awake_until - time.monotonic() > AWAKE_SECONDS - SIFT_SECONDS

    def _stay_awake(self) -> None:
        self._awake_until = time.monotonic() + AWAKE_SECONDS
        awake.set()

    def _is_only_hellos(self) -> bool:
        """Mistaken only if, in the same instant as a hello, a row was changed and none was added to any table."""
        workers = list(Worker.objects.available().order_by("pk").values_list("seen_at", "pk", "queue", "slots"))
        state = (keys_given_out(), [abilities for _, *abilities in workers])
        said_hello = self._seen != workers
        is_same = self._state == state
        self._seen = workers
        self._state = state
        return said_hello and is_same
