"""Takes a worker that keeps failing out of play, and lets it back.

Failures alone prove nothing, since a broken match fails on every worker. A worker is to blame when its own test of
itself fails, or when another worker then does the very work that it failed at.
"""

from datetime import UTC, datetime, timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orchestrator.infra.guard import is_waiting
from orchestrator.models import Worker
from workers.contract import Hello

from .leases import Leased, storable

MAX_STRIKES = 3
FIRST_PAUSE = timedelta(seconds=30)
MAX_PAUSE = timedelta(minutes=15)
PROBING_PROTOCOL = 2
"""Workers can test themselves from this protocol on."""


def record_success(worker: Worker, work: Leased) -> None:
    """Clears the worker, and counts against each other worker that had failed at this work."""
    if worker.strikes or worker.suspensions:
        _in_play().filter(pk=worker.pk).update(strikes=0, suspensions=0, cleared_at=timezone.now())
    if not work.failed_on:
        return
    type(work).objects.filter(pk=work.pk).update(failed_on=None)
    for key, moment in work.failed_on.items():
        if int(key) != worker.pk:
            _strike(int(key), datetime.fromtimestamp(moment, UTC))


def suspend(worker: Worker, reason: str) -> None:
    pause = min(FIRST_PAUSE * 2 ** min(worker.suspensions, 10), MAX_PAUSE)
    _in_play().filter(pk=worker.pk).update(
        suspended_until=timezone.now() + pause, suspended_for=storable(reason)[:1000], suspensions=F("suspensions") + 1
    )


def review(worker: Worker, hello: Hello) -> bool:
    """Lets a suspended worker back if it may come. Returns whether it should test itself first."""
    if worker.suspended_until is None or is_waiting(worker.suspended_until, MAX_PAUSE):
        return False
    if hello.protocol >= PROBING_PROTOCOL and not hello.probe_passed:
        return True
    # Its test cannot find every fault, so one more strike is enough.
    Worker.objects.filter(pk=worker.pk).update(
        suspended_until=None, suspended_for="", strikes=MAX_STRIKES - 1, cleared_at=timezone.now()
    )
    return False


def _strike(key: int, failed_at: datetime) -> None:
    struck = _in_play().filter(Q(cleared_at=None) | Q(cleared_at__lt=failed_at), pk=key)
    struck.update(strikes=F("strikes") + 1)
    for worker in struck.filter(strikes__gte=MAX_STRIKES):
        suspend(worker, "It keeps failing at work that other workers then do.")


def _in_play() -> QuerySet[Worker]:
    return Worker.objects.filter(suspended_until=None)
