"""Has a worker unpack versions' sources and compute something from them. A job is leased as a build is.

`request` makes one. When it is done, its `answer` holds what the purpose computed.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from django.db import transaction

from orchestrator.infra import notify
from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.matches import claims, leases, suspensions
from orchestrator.matches.leases import StaleAttempt
from orchestrator.matches.waiting import needs_of_job
from orchestrator.models import Lease, SourceAttempt, SourceJob, Stage, Version, Worker
from orchestrator.models.identifiers import new_public_id
from workers.contract import Limits
from workers.contract.parcels import Content
from workers.contract.similarity import SIMILARITY, Similarities
from workers.contract.sources import FILES, SourceOrder, SourceRef, SourceReport

from . import draft_files

State = SourceJob.State

Receiver = Callable[[SourceJob, Mapping[str, Any], Mapping[str, Content]], Callable[[], None] | None]
"""Checks an answer and stores its parcel's files. It may return what to do in the transaction that ends the job."""


def _check_similarities(job: SourceJob, answer: Mapping[str, Any], contents: Mapping[str, Content]) -> None:
    Similarities.model_validate(answer)


RECEIVERS: Mapping[str, Receiver] = {FILES: draft_files.receive, SIMILARITY: _check_similarities}


def request(
    purpose: str,
    versions: Iterable[Version],
    user_id: int | None,
    settings: Mapping[str, Any] | None = None,
    stage: Stage | None = None,
) -> SourceJob:
    """Each source's key is its version's public id."""
    sources = [_reference(version).model_dump(exclude_defaults=True) for version in versions]
    return SourceJob.objects.create(
        purpose=purpose, sources=sources, settings=settings or {}, requested_by_id=user_id, stage=stage
    )


def _reference(version: Version) -> SourceRef:
    # Only what unpacking reads: another limit might be a feature that the worker lacks.
    names = ("upload_mb", "unpacked_mb", "upload_files")
    limits = Limits.model_validate({name: version.limits[name] for name in names if name in version.limits})
    return SourceRef(key=version.public_id, digest=version.source, filename=version.filename, limits=limits)


def claim(worker: Worker, job_id: str) -> SourceOrder | None:
    queued = SourceJob.objects.filter(public_id=job_id, state=State.QUEUED)
    job = queued.first()
    if job is None or claims.turned_away(worker, job, "", {needs_of_job(job)}):
        return None
    order = SourceOrder(
        attempt=new_public_id(),
        lease_seconds=leases.lease_seconds(),
        purpose=job.purpose,
        sources=job.sources,
        settings=job.settings,
    )
    files = [source.digest for source in order.sources if source.digest]
    with transaction.atomic():
        if not queued.update(state=State.RUNNING, offered_at=None):
            return None
        SourceAttempt.objects.create(
            public_id=order.attempt, job=job, worker=worker, lease_until=leases.lease_end(), files=files
        )
        _announce(job)
    return order


def report(worker: Worker, attempt_id: str, result: SourceReport, files: Mapping[str, Content]) -> None:
    attempt = _attempt(worker, attempt_id)
    job = attempt.job
    if attempt.state == Lease.State.REPORTED:
        return
    if attempt.state != Lease.State.RUNNING:
        raise StaleAttempt
    finish = RECEIVERS[job.purpose](job, result.answer, files)
    with transaction.atomic():
        if not leases.end(attempt, Lease.State.REPORTED):
            raise StaleAttempt
        SourceJob.objects.filter(pk=job.pk).update(state=State.DONE, answer=result.answer, error="")
        if finish:
            finish()
        _announce(job)
    suspensions.record_success(worker, job)


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    _retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def expire_leases(guard: Guard = UNGUARDED) -> None:
    for attempt in leases.overdue(SourceAttempt).select_related("job"):
        take_back = partial(_retry, attempt, Lease.State.LOST, *leases.loss_of(attempt))
        guard.run("Taking back the source job", take_back, attempt.job)


def go_on_without(worker: Worker, digest: str) -> None:
    """The store has lost this upload. The job starts again, and its answer says so of that source alone."""
    for attempt in SourceAttempt.objects.filter(worker=worker, state=Lease.State.RUNNING).select_related("job"):
        if digest in attempt.files:
            sources = [one | {"digest": None} if one["digest"] == digest else one for one in attempt.job.sources]
            SourceJob.objects.filter(pk=attempt.job_id).update(sources=sources)
            _retry(attempt, Lease.State.FAILED, "An upload is missing from the site’s store.", counts=False)


def obstacle(job: SourceJob, with_host_details: bool = True) -> str:
    """Why it has failed, or why no worker will take it."""
    if job.state == State.FAILED:
        # A path in any other error is one in the upload, which its author needs.
        is_workers = job.attempts.filter(error=job.error).exists()
        return leases.without_host_details(job.error) if is_workers and not with_host_details else job.error
    abilities = list(Worker.objects.available().values_list("abilities", flat=True))
    if job.state != State.QUEUED or any(needs_of_job(job) in each for each in abilities):
        return ""
    if abilities:
        return "This site’s workers are too old for this. Ringside must be upgraded on one of them."
    return "No worker is connected to this site. Tell an administrator."


def _announce(job: SourceJob) -> None:
    if job.stage:
        notify.competition_changed(job.stage.competition.slug)


def _attempt(worker: Worker, attempt_id: str) -> SourceAttempt:
    return leases.held_by(SourceAttempt.objects.select_related("job"), worker, attempt_id)


def _retry(attempt: SourceAttempt, state: Lease.State, reason: str, counts: bool) -> None:
    reason = leases.storable(reason)[:4000]
    with transaction.atomic():
        if leases.end(attempt, state, error=reason):
            give_up, fields = leases.count_failure(attempt.job, state, counts, attempt.worker_id)
            after = State.FAILED if give_up else State.QUEUED
            SourceJob.objects.filter(pk=attempt.job_id).update(state=after, error=reason, **fields)
            _announce(attempt.job)
