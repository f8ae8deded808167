"""Lets the coordinator wait for requests that arrived in time and have not been carried out yet.

A waiting request cannot record itself, since the database's lock may be what it waits for. So the burden is turned
round: each site process has a row, and a stage pins only when every row says that nothing earlier is left. The
coordinator asks, and the process answers. One that leaves many questions unanswered is taken for dead. Questions are
counted rather than timed, because nobody can answer while the database is locked or away.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from math import inf

from django.db import Error as DatabaseFailure
from django.db import connection
from django.db.models import F
from django.utils import timezone

from orchestrator.models import SiteProcess
from orchestrator.models.identifiers import new_public_id

from . import arrival
from .changes import Changes

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RESTING_SECONDS = 0.75
"""So much longer, on a site where nothing has happened for a while."""
BUSY_SECONDS = 3
ASK_EVERY = timedelta(seconds=1)
MAX_UNANSWERED = 15
MAX_WAIT = timedelta(minutes=10)
"""A request that has hung for this long holds no stage back."""


def settled_until(moment: datetime) -> bool:
    """Whether every change that reached any site process by this moment has been carried out or refused."""
    now = timezone.now()
    settled = True
    for process in SiteProcess.objects.filter(settled_until__lte=moment):
        unchanged = SiteProcess.objects.filter(pk=process.pk, unanswered=process.unanswered)
        settled = False
        if process.asked_at and abs(now - process.asked_at) < ASK_EVERY:
            continue
        if process.unanswered >= MAX_UNANSWERED:
            log.warning("A site process has stopped answering, so stages no longer wait for it.")
            unchanged.delete()
        else:
            unchanged.update(asked_at=now, unanswered=F("unanswered") + 1)
    return settled


class WaitingRequests:
    """The changes that one site process has received and not yet answered."""

    def __init__(self) -> None:
        self._id = new_public_id()
        self._lock = threading.Lock()
        self._arrivals: list[datetime] = []
        self._stopping = threading.Event()
        self._stirred = threading.Event()
        self._listed = threading.Event()
        self._thread = threading.Thread(target=self._answer_until_stopped, name="waiting-requests", daemon=True)

    @contextmanager
    def one_more(self) -> Iterator[None]:
        """Takes the request's time, and holds stages back until it is over."""
        with self._lock:
            arrived = timezone.now()
            self._arrivals.append(arrived)
        try:
            with arrival.fixed(arrived):
                yield
        finally:
            with self._lock:
                self._arrivals.remove(arrived)
            self._stirred.set()

    def answer(self) -> None:
        """Writes only when it has been asked, or has no row."""
        row = SiteProcess.objects.filter(public_id=self._id)
        if row.filter(asked_at=None).exists():
            return
        with self._lock:
            now = timezone.now()
            oldest = min((arrived for arrived in self._arrivals if now - arrived < MAX_WAIT), default=now)
        if not row.update(settled_until=oldest, asked_at=None, unanswered=0):
            SiteProcess.objects.create(public_id=self._id, settled_until=oldest)

    def start(self) -> None:
        """A site must start without its database too, to say so, and so this waits only briefly for its row."""
        self._thread.start()
        self._listed.wait(5)

    def stop(self) -> None:
        self._stopping.set()
        self._stirred.set()
        self._thread.join(2)

    def _answer_until_stopped(self) -> None:
        changes = Changes()
        changed_at = busy_at = -inf
        while not self._stopping.is_set():
            now = time.monotonic()
            try:
                if changes.happened():
                    # A change that comes alone is most likely a worker's hello.
                    busy_at = now if now - changed_at < BUSY_SECONDS else busy_at
                    changed_at = now
                    self.answer()
                self._listed.set()
            except DatabaseFailure:
                connection.close()
            if now - busy_at > BUSY_SECONDS and self._stirred.wait(RESTING_SECONDS):
                self._stirred.clear()
                busy_at = time.monotonic()
            self._stopping.wait(POLL_SECONDS)
        with suppress(DatabaseFailure):
            SiteProcess.objects.filter(public_id=self._id).delete()
        connection.close()
