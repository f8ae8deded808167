"""What the attempts at matches, builds and source jobs share: the lease, and when to stop retrying."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from orchestrator.infra import prepared
from orchestrator.models import Attempt, BuildAttempt, Lease, Match, Rebuild, SourceAttempt, SourceJob, Version, Worker
from orchestrator.models.workers import SILENCE

HOST_FAILURES = 3
LOST_LEASES = 10
"""Restarts and outages lose leases too, so many more are forgiven; the cap stops work that kills its workers."""
FIRST_BACK_OFF = timedelta(seconds=2)
MAX_BACK_OFF = timedelta(seconds=6)
HOST_DETAIL = re.compile(
    r"""\w+://[^\s'"`)]*[\w/]                # A URL.
    | (?<=['"])~?/[^'"\n]+(?=['"])          # A quoted path, which may have spaces.
    | (?<![\w.])~?/[^\s'"`)]*[\w/]
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b  # An IP address.""",
    re.VERBOSE,
)

Held = TypeVar("Held", Attempt, BuildAttempt, SourceAttempt)
Leased = Match | Version | Rebuild | SourceJob


class StaleAttempt(Exception):
    """The attempt no longer holds its work: its lease ran out, or an organiser took the work back."""


def lease_seconds() -> float:
    return float(getattr(settings, "LEASE_SECONDS", 30))


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=lease_seconds())


def renew(model: type[Held], worker: Worker, attempt_id: str, **fields: object) -> None:
    running = model.objects.filter(public_id=attempt_id, worker=worker, state=Lease.State.RUNNING)
    if not running.update(lease_until=lease_end(), **fields):
        raise StaleAttempt


def held_by(rows: QuerySet[Held], worker: Worker, attempt_id: str) -> Held:
    for attempt in rows.filter(public_id=attempt_id, worker=worker):
        return attempt
    raise StaleAttempt


def end(attempt: Held, state: Lease.State, **fields: object) -> bool:
    """End a running attempt. Of all who race to end it, exactly one is told True."""
    running = {"id": attempt.pk, "state": Lease.State.RUNNING}
    now = timezone.now()
    ended = prepared.update(type(attempt), running, state=state, ended_at=now, files=[], **fields)
    if ended:
        attempt.ended_at = now
    return ended


def end_all(attempts: Sequence[Attempt], state: Lease.State, **fields: object) -> None:
    """For attempts that have been seen to be running, under their matches' lock."""
    now = timezone.now()
    prepared.update(Attempt, {"id": [one.pk for one in attempts]}, state=state, ended_at=now, files=[], **fields)
    for attempt in attempts:
        attempt.state = state
        attempt.ended_at = now


def overdue(model: type[Held]) -> QuerySet[Held]:
    _shorten_leases(model)
    lapsed = Q(lease_until__lt=timezone.now()) | Q(worker__token__revoked_at__isnull=False)
    return model.objects.filter(lapsed, state=Lease.State.RUNNING).select_related("worker__token")


def _shorten_leases(model: type[Held]) -> None:
    """No lease is given for so long, so the clock has been set back. A worker that is alive renews it in time."""
    too_late = lease_end() + timedelta(seconds=lease_seconds())
    too_long = model.objects.filter(state=Lease.State.RUNNING, lease_until__gt=too_late)
    for key in too_long.values_list("pk", flat=True):
        too_long.filter(pk=key).update(lease_until=lease_end())


def correct_last_seen() -> None:
    """After the clock is set back, a dead worker would seem alive until the clock had caught up."""
    now = timezone.now()
    ahead = Worker.objects.filter(seen_at__gt=now + SILENCE)
    if ahead.exists():
        ahead.update(seen_at=now)


def loss_of(attempt: Lease) -> tuple[str, bool]:
    """Why an overdue attempt was lost, and whether that counts against its work."""
    if attempt.worker.token.revoked_at:
        return f"Worker {attempt.worker.name} was stopped.", False
    return f"Worker {attempt.worker.name} fell silent.", True


def count_failure(
    work: Leased, state: Lease.State, counts: bool, worker_id: int | None = None
) -> tuple[bool, dict[str, object]]:
    """Whether to give up on work whose attempt ended in `state`, and the fields that record it.

    `worker_id` is the worker that may be to blame, so that the work prefers another.
    """
    failed = state == Lease.State.FAILED
    failures = work.host_failures + (counts and failed)
    losses = work.lost_leases + (counts and state == Lease.State.LOST)
    give_up = failures >= HOST_FAILURES or losses >= LOST_LEASES
    fields: dict[str, object] = {"host_failures": failures, "lost_leases": losses, "offered_at": None}
    if give_up:
        fields["failed_on"] = None
    elif failed:
        fields["retry_at"] = timezone.now() + (MAX_BACK_OFF if failures > 1 else FIRST_BACK_OFF)
        if counts and worker_id:
            fields["failed_on"] = (work.failed_on or {}) | {str(worker_id): timezone.now().timestamp()}
    return give_up, fields


def may_fetch(worker: Worker, digest: str) -> bool:
    return any(
        digest in files
        for model in (Attempt, BuildAttempt, SourceAttempt)
        for files in model.objects.filter(worker=worker, state=Lease.State.RUNNING).values_list("files", flat=True)
    )


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and a bot's own words can end up in a fault's description."""
    return text.replace("\0", "\ufffd")


def without_host_details(error: str) -> str:
    """A worker's error as a bot's author may read it: with no paths and no addresses."""
    return HOST_DETAIL.sub("…", error)
