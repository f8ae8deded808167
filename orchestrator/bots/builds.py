"""The build of a version, leased to a worker as a match is. So is a rebuild, which replaces only its program."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from django.db import transaction
from django.utils import timezone

from orchestrator.infra import notify, storage
from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.infra.locks import lock_bot
from orchestrator.matches import claims, leases, suspensions
from orchestrator.matches.leases import StaleAttempt
from orchestrator.matches.runtimes import game_to_build_for, needs_to_build, runtimes_in
from orchestrator.matches.terms import PARAMETERS_FEATURE
from orchestrator.models import Bot, BuildAttempt, Lease, Rebuild, Version, Worker
from orchestrator.models.identifiers import new_public_id
from workers.contract import (
    NOT_INSTALLED,
    RUNTIMES_FEATURE,
    BuildOrder,
    BuildReport,
    Limits,
    features_needed,
    runtime_needs,
)
from workers.contract.parcels import Content

from . import languages
from .versions import settle

State = Version.State

OUR_FAILURE = "Ringside could not build this version, through no fault of the upload: "
PARAMETER_REFUSED = re.compile(r"bot\.toml: (args|environment|options): there is no such setting", re.IGNORECASE)


def claim(worker: Worker, version_id: str) -> BuildOrder | None:
    """`version_id` may be a rebuild's instead."""
    queued = {"public_id": version_id, "state": State.QUEUED}
    work = Version.objects.filter(**queued).select_related("bot").first() or Rebuild.objects.filter(**queued).first()
    if work is None:
        return None
    version = work.version if isinstance(work, Rebuild) else work
    order = BuildOrder(
        attempt=new_public_id(),
        lease_seconds=leases.lease_seconds(),
        game=game_to_build_for(version),
        source=version.source,
        filename=version.filename,
        limits=Limits.model_validate(version.limits),
    )
    needs = needs_to_build(work)
    features = features_needed(order) | runtime_needs(runtimes_in(needs.split(",")))
    features |= {need for need in needs.split(",") if need.startswith("feature:")}
    if claims.turned_away(worker, work, needs, features):
        return None
    with transaction.atomic():
        if not type(work).objects.filter(**queued).update(state=State.BUILDING, offered_at=None):
            return None
        if work is version:
            Version.objects.filter(pk=version.pk).update(log="")
        BuildAttempt.objects.create(
            public_id=order.attempt,
            version=version,
            worker=worker,
            lease_until=leases.lease_end(),
            files=[digest for digest in (version.source, order.game.bundle) if digest],
        )
        notify.bot_changed(version.bot.public_id)
    return order


def progress(worker: Worker, attempt_id: str, log: str) -> None:
    with transaction.atomic():
        leases.renew(BuildAttempt, worker, attempt_id)
        version = _attempt(worker, attempt_id).version
        log = leases.storable(log)
        if log != version.log and version.state == State.BUILDING:
            Version.objects.filter(pk=version.pk).update(log=log)
            notify.bot_changed(version.bot.public_id)


def report(worker: Worker, attempt_id: str, result: BuildReport, files: Mapping[str, Content]) -> None:
    attempt = _attempt(worker, attempt_id)
    version = attempt.version
    program = result.program
    if result.status == "built" and not (program and program.artifact in files):
        raise ValueError("The report does not hold the built program.")
    is_running = attempt.state == Lease.State.RUNNING
    if is_running and program and program.packages and program.packages.digest not in attempt.files:
        raise ValueError("The report names packages that this attempt has not shared with the site.")
    rebuild = _rebuild_of(version)
    if program and is_running:
        storage.save_blob(files[program.artifact], replace=rebuild is not None)
    with transaction.atomic():
        if not leases.end(attempt, Lease.State.REPORTED):
            if _attempt(worker, attempt_id).state == Lease.State.REPORTED:
                return
            raise StaleAttempt
        lock_bot(version.bot)
        if rebuild:
            _accept_rebuild(rebuild, result)
        elif not _passed_to_newer_worker(worker, version, result):
            _accept(version, result)
    # Another worker's "needs-language" or "refused" does not show that this build could be done.
    if program:
        _forget_refusals(version)
        suspensions.record_success(worker, rebuild or version)


def _passed_to_newer_worker(worker: Worker, version: Version, result: BuildReport) -> bool:
    """A worker of release 0.1.0 refuses uploads in languages and layouts that later workers know."""
    if PARAMETERS_FEATURE not in worker.abilities and PARAMETER_REFUSED.search(result.error):
        # It waits even if no newer worker is connected, since the upload is not at fault.
        Version.objects.filter(pk=version.pk).update(build_features=[*version.build_features, PARAMETERS_FEATURE])
        settle(version, State.QUEUED)
        return True
    if (
        result.status != "refused"
        or RUNTIMES_FEATURE in worker.abilities
        or str(worker.pk) in (version.failed_on or {})
    ):
        return False
    workers = list(Worker.objects.available())
    old = {str(one.pk): timezone.now().timestamp() for one in workers if RUNTIMES_FEATURE not in one.abilities}
    if len(old) == len(workers):
        return False
    Version.objects.filter(pk=version.pk).update(failed_on=(version.failed_on or {}) | old)
    settle(version, State.QUEUED)
    return True


def _forget_refusals(version: Version) -> None:
    """A worker that an upload was passed on from has not failed, and must not be suspended for it."""
    if version.failed_on:
        failures = BuildAttempt.objects.filter(version=version, state__in=[Lease.State.FAILED, Lease.State.LOST])
        failed = {str(key) for key in failures.values_list("worker", flat=True)}
        version.failed_on = {key: moment for key, moment in version.failed_on.items() if key in failed}


def _accept(version: Version, result: BuildReport) -> None:
    program = result.program
    Version.objects.filter(pk=version.pk).update(
        language=program.language if program else result.language,
        program=program.model_dump() if program else None,
        log=leases.storable(result.log),
        repairs=[leases.storable(repair) for repair in result.repairs],
    )
    if result.status == "needs-language" and languages.is_worth_waiting_for(result.language):
        settle(version, State.QUEUED)
    elif result.status != "built":
        settle(version, State.FAILED, leases.storable(languages.with_site_languages(result.error)))
    else:
        settle(version, State.TRYING if version.bot.kind == Bot.Kind.UPLOADED else State.READY)


def _accept_rebuild(rebuild: Rebuild, result: BuildReport) -> None:
    if result.program and _lost_packages(rebuild.version, result):
        # Without them it would crash, and lose through no fault of its own.
        _move(rebuild, Rebuild.State.FAILED, leases.storable(" ".join(["It lost its packages.", *result.repairs])))
    elif result.program:
        Version.objects.filter(pk=rebuild.version_id).update(program=result.program.model_dump())
        Rebuild.objects.filter(pk=rebuild.pk).delete()
    else:
        _move(rebuild, Rebuild.State.FAILED, leases.storable(result.error))


def _lost_packages(version: Version, result: BuildReport) -> bool:
    """All of them, or a line of its requirements that the first build installed."""
    if not version.packages:
        return False
    has_none = not (result.program and result.program.packages)
    return has_none or bool(_lines_left_out(result.repairs) - _lines_left_out(version.repairs))


def _lines_left_out(notes: Sequence[str]) -> set[str]:
    return {note.partition(NOT_INSTALLED)[0] for note in notes if NOT_INSTALLED in note}


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def expire_leases(guard: Guard = UNGUARDED) -> None:
    for attempt in leases.overdue(BuildAttempt).select_related("version__bot"):
        take_back = partial(retry, attempt, Lease.State.LOST, *leases.loss_of(attempt))
        guard.run("Taking back the build of", take_back, attempt.version)


def build_again(version: Version) -> bool:
    """Give a build that failed through a fault of ours a fresh start. It keeps its receipt time."""
    if version.state != State.FAILED or not leases.count_failure(version, Lease.State.FAILED, counts=False)[0]:
        return False
    Version.objects.filter(pk=version.pk).update(host_failures=0, lost_leases=0)
    settle(version, State.QUEUED)
    return True


def _attempt(worker: Worker, attempt_id: str) -> BuildAttempt:
    return leases.held_by(BuildAttempt.objects.select_related("version__bot"), worker, attempt_id)


def _rebuild_of(version: Version) -> Rebuild | None:
    return Rebuild.objects.filter(version=version, state=Rebuild.State.BUILDING).first()


def _move(rebuild: Rebuild, state: Rebuild.State, error: str) -> None:
    Rebuild.objects.filter(pk=rebuild.pk).update(state=state, error=error, changed_at=timezone.now())


def retry(attempt: BuildAttempt, state: Lease.State, reason: str, counts: bool, blames_worker: bool = True) -> None:
    """End an attempt that gave no result. Its build is tried again, unless that was its last chance."""
    version = attempt.version
    reason = leases.storable(reason)[:4000]
    with transaction.atomic():
        if not leases.end(attempt, state, error=reason):
            return
        lock_bot(version.bot)
        work = _rebuild_of(version) or version
        give_up, fields = leases.count_failure(work, state, counts, attempt.worker_id if blames_worker else None)
        type(work).objects.filter(pk=work.pk).update(**fields)
        if isinstance(work, Rebuild):
            _move(work, Rebuild.State.FAILED if give_up else Rebuild.State.QUEUED, reason)
        elif give_up:
            settle(version, State.FAILED, OUR_FAILURE + leases.without_host_details(reason))
        else:
            settle(version, State.QUEUED)


def whole_error(version: Version) -> str:
    """For whoever runs the site: with the worker's paths and addresses, which the author was not told."""
    last = version.build_attempts.order_by("pk").last() if version.error.startswith(OUR_FAILURE) else None
    return OUR_FAILURE + last.error if last and last.error else version.error
