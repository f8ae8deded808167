"""What match attempts and build attempts share: the lease, and when to stop retrying."""

from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from orchestrator.infra import prepared
from orchestrator.models import Attempt, BuildAttempt, Lease, Match, Version, Worker

HOST_FAILURES = 3
LOST_LEASES = 10
"""Restarts and outages lose leases too, so many more are forgiven; the cap stops work that kills its workers."""

Held = TypeVar("Held", Attempt, BuildAttempt)


class StaleAttempt(Exception):
    """The attempt no longer holds its work: its lease ran out, or an organiser took the work back."""


def lease_seconds() -> float:
    return float(getattr(settings, "LEASE_SECONDS", 30))


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=lease_seconds())


def renew(model: type[Held], worker: Worker, attempt_id: str) -> None:
    running = model.objects.filter(public_id=attempt_id, worker=worker, state=Lease.State.RUNNING)
    if not running.update(lease_until=lease_end()):
        raise StaleAttempt


def held_by(rows: QuerySet[Held], worker: Worker, attempt_id: str) -> Held:
    for attempt in rows.filter(public_id=attempt_id, worker=worker):
        return attempt
    raise StaleAttempt


def end(attempt: Held, state: Lease.State, **fields: object) -> bool:
    """End a running attempt. Of all who race to end it, exactly one is told True."""
    running = {"id": attempt.pk, "state": Lease.State.RUNNING}
    return prepared.update(type(attempt), running, state=state, ended_at=timezone.now(), files=[], **fields)


def overdue(model: type[Held]) -> QuerySet[Held]:
    lapsed = Q(lease_until__lt=timezone.now()) | Q(worker__token__revoked_at__isnull=False)
    return model.objects.filter(lapsed, state=Lease.State.RUNNING).select_related("worker__token")


def loss_of(attempt: Lease) -> tuple[str, bool]:
    """Why an overdue attempt was lost, and whether that counts against its work."""
    if attempt.worker.token.revoked_at:
        return f"Worker {attempt.worker.name} was stopped.", False
    return f"Worker {attempt.worker.name} fell silent.", True


def count_failure(work: Match | Version, state: Lease.State, counts: bool) -> tuple[bool, dict[str, object]]:
    """Whether to give up on work whose attempt ended in `state`, and the fields that record it."""
    failures = work.host_failures + (counts and state == Lease.State.FAILED)
    losses = work.lost_leases + (counts and state == Lease.State.LOST)
    fields: dict[str, object] = {"host_failures": failures, "lost_leases": losses, "offered_at": None}
    return failures >= HOST_FAILURES or losses >= LOST_LEASES, fields


def may_fetch(worker: Worker, digest: str) -> bool:
    return any(
        digest in files
        for model in (Attempt, BuildAttempt)
        for files in model.objects.filter(worker=worker, state=Lease.State.RUNNING).values_list("files", flat=True)
    )


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and a bot's own words can end up in a fault's description."""
    return text.replace("\0", "\ufffd")
