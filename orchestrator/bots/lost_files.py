"""What happens when a worker asks for a file that has gone from the store, or is damaged there.

A build is made again from its source, and its matches wait. Any other loss fails the work, and names the file. Neither
a bot nor the worker is blamed.
"""

from datetime import timedelta

from orchestrator import catalogue
from orchestrator.infra import storage
from orchestrator.infra.guard import is_waiting
from orchestrator.matches import lifecycle
from orchestrator.models import Attempt, BuildAttempt, Lease, Rebuild, Version, Worker

from . import builds, source_jobs

TRY_AGAIN_AFTER = timedelta(minutes=10)
"""A rebuild that has failed is not repeated for every match that needs it."""


def end_attempts_needing(worker: Worker, digest: str) -> None:
    catalogue.store_configured_games()
    for attempt in Attempt.objects.filter(worker=worker, state=Lease.State.RUNNING).select_related("match"):
        if digest in attempt.files:
            _end_match(attempt, digest)
    for build in BuildAttempt.objects.filter(worker=worker, state=Lease.State.RUNNING).select_related("version__bot"):
        if digest in build.files:
            what = "The upload" if digest == build.version.source else "The game's folder"
            builds.retry(build, Lease.State.FAILED, f"{what} {_is_lost(digest)}", counts=True, blames_worker=False)
    source_jobs.go_on_without(worker, digest)


def _end_match(attempt: Attempt, digest: str) -> None:
    seated = Version.objects.filter(pk__in=attempt.match.seats.values("version")).select_related("bot")
    lost = [version for version in seated if digest in _files_of(version)]
    if not lost:
        reason = f"A file that this match needs {_is_lost(digest)}"
        lifecycle.retry(attempt, Lease.State.FAILED, reason, counts=True, blames_worker=False)
    elif obstacles := list(filter(None, map(rebuild, lost))):
        lifecycle.retry(attempt, Lease.State.FAILED, obstacles[0], counts=True, blames_worker=False)
    else:
        reason = f"The build of {lost[0]} {_is_lost(digest)} It is being built again."
        lifecycle.retry(attempt, Lease.State.FAILED, reason, counts=False)


def _files_of(version: Version) -> list[str]:
    return [version.program["artifact"], version.packages.get("digest", "")] if version.program else []


def rebuild(version: Version) -> str:
    """Have it built again, or say why it cannot be."""
    last = Rebuild.objects.filter(version=version).first()
    if last and last.state != Rebuild.State.FAILED:
        return ""
    if last and is_waiting(last.changed_at + TRY_AGAIN_AFTER, TRY_AGAIN_AFTER):
        return f"The build of {version} is lost, and it could not be built again: {last.error}"
    if storage.load_intact_blob(version.source) is None:
        return f"The build of {version} is lost, and its upload {_is_lost(version.source)} Restore it from a backup."
    Rebuild.objects.filter(version=version, state=Rebuild.State.FAILED).delete()
    Rebuild.objects.get_or_create(version=version)
    return ""


def _is_lost(digest: str) -> str:
    return f"is missing or damaged in the site's store ({storage.blob_name(digest)})."
