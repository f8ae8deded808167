"""The build of a version, leased to a worker as a match is."""

from collections.abc import Mapping

from django.db import transaction

from orchestrator.catalogue import game_ref
from orchestrator.infra import notify, storage
from orchestrator.infra.locks import lock_bot
from orchestrator.matches import leases
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Bot, BuildAttempt, Lease, Version, Worker
from workers.contract import BuildOrder, BuildReport, Limits

from .versions import settle

State = Version.State


def claim(worker: Worker, version_id: str) -> BuildOrder | None:
    with transaction.atomic():
        if not Version.objects.filter(public_id=version_id, state=State.QUEUED).update(
            state=State.BUILDING, offered_at=None, log=""
        ):
            return None
        version = Version.objects.select_related("bot").get(public_id=version_id)
        game = game_ref(version.bot.game)
        attempt = BuildAttempt.objects.create(
            version=version,
            worker=worker,
            lease_until=leases.lease_end(),
            files=[digest for digest in (version.source, game.bundle) if digest],
        )
        notify.bot_changed(version.bot.public_id)
    return BuildOrder(
        attempt=attempt.public_id,
        lease_seconds=leases.lease_seconds(),
        game=game,
        source=version.source,
        filename=version.filename,
        limits=Limits.model_validate(version.limits),
    )


def progress(worker: Worker, attempt_id: str, log: str) -> None:
    with transaction.atomic():
        leases.renew(BuildAttempt, worker, attempt_id)
        version = _attempt(worker, attempt_id).version
        log = leases.storable(log)
        if log != version.log:
            Version.objects.filter(pk=version.pk).update(log=log)
            notify.bot_changed(version.bot.public_id)


def report(worker: Worker, attempt_id: str, result: BuildReport, files: Mapping[str, bytes]) -> None:
    attempt = _attempt(worker, attempt_id)
    version = attempt.version
    program = result.program
    if result.status == "built" and not (program and program.artifact in files):
        raise ValueError("The report does not hold the built program.")
    if program and attempt.state == Lease.State.RUNNING:
        storage.save_blob(files[program.artifact])
    with transaction.atomic():
        if not leases.end(attempt, Lease.State.REPORTED):
            if _attempt(worker, attempt_id).state == Lease.State.REPORTED:
                return
            raise StaleAttempt
        lock_bot(version.bot)
        Version.objects.filter(pk=version.pk).update(
            language=program.language if program else result.language,
            program=program.model_dump() if program else None,
            log=leases.storable(result.log),
            repairs=[leases.storable(repair) for repair in result.repairs],
        )
        if result.status == "refused":
            settle(version, State.FAILED, leases.storable(result.error))
        elif result.status == "needs-language":
            settle(version, State.QUEUED)
        else:
            settle(version, State.TRYING if version.bot.kind == Bot.Kind.UPLOADED else State.READY)


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    _retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def expire_leases() -> None:
    for attempt in leases.overdue(BuildAttempt).select_related("version__bot"):
        _retry(attempt, Lease.State.LOST, *leases.loss_of(attempt))


def build_again(version: Version) -> bool:
    """Give a build that failed through a fault of ours a fresh start. It keeps its receipt time."""
    if version.state != State.FAILED or not leases.count_failure(version, Lease.State.FAILED, counts=False)[0]:
        return False
    Version.objects.filter(pk=version.pk).update(host_failures=0, lost_leases=0)
    settle(version, State.QUEUED)
    return True


def _attempt(worker: Worker, attempt_id: str) -> BuildAttempt:
    return leases.held_by(BuildAttempt.objects.select_related("version__bot"), worker, attempt_id)


def _retry(attempt: BuildAttempt, state: Lease.State, reason: str, counts: bool) -> None:
    version = attempt.version
    reason = leases.storable(reason)[:4000]
    with transaction.atomic():
        if not leases.end(attempt, state, error=reason):
            return
        give_up, fields = leases.count_failure(version, state, counts)
        lock_bot(version.bot)
        Version.objects.filter(pk=version.pk).update(**fields)
        if give_up:
            message = f"Ringside could not build this version, through no fault of the upload: {reason}"
            settle(version, State.FAILED, message)
        else:
            settle(version, State.QUEUED)
