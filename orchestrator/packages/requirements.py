"""The site's part in installing a requirements.txt: it reads the index for a worker, and keeps what the worker made."""

import time
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from orchestrator.infra import storage
from orchestrator.infra.package_rules import package_rules
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Attempt, BuildAttempt, Lease, PackageSet, Worker
from workers.contract import Packages, Recalled, SharedPackages, digest_of
from workers.contract.parcels import Content

from . import downloads

if TYPE_CHECKING:
    from games.runtimes.index import Index, Listed

LISTING_SECONDS = 60
MAX_WAIT = timedelta(hours=6)
Running = Attempt | BuildAttempt


def running_attempt(worker: Worker, attempt_id: str) -> Running:
    """A bot's packages are installed in its build, and a referee's in its first match."""
    running = {"worker": worker, "public_id": attempt_id, "state": Lease.State.RUNNING}
    if attempt := BuildAttempt.objects.filter(**running).first() or Attempt.objects.filter(**running).first():
        return attempt
    raise StaleAttempt


def may_wait(attempt: Running) -> bool:
    """For an index that is down. Not for ever, since a stage waits for its uploads, and one name may be the cause."""
    return isinstance(attempt, Attempt) or timezone.now() - attempt.version.received_at < MAX_WAIT


def files_of(name: str) -> "tuple[Listed, ...]":
    """Raises IndexFailure, or ValueError for what is not a package's name."""
    return _files_of(_index(), name, int(time.monotonic() // LISTING_SECONDS))


@lru_cache(maxsize=32)
def _files_of(index: "Index", name: str, _period: int) -> "tuple[Listed, ...]":
    return tuple(index.files_of(name))


def _index() -> "Index":
    # Few sites ever need an HTTP client of their own.
    from games.runtimes.index import configured_index

    return configured_index()


def download(listed: "Listed") -> Path | None:
    """None while it is still on its way. Raises IndexFailure or TooLarge."""
    rules = package_rules()
    fetch = partial(_index().download, listed, max_bytes=rules.max_bytes, seconds=rules.seconds)
    return downloads.kept_soon(listed.sha256 or digest_of(listed.url.encode()), listed.sha256, fetch)


def recall(attempt: Running, key: str) -> Recalled:
    row = PackageSet.objects.filter(key=key).first()
    if row is None:
        return Recalled()
    if storage.load_intact_blob(row.digest) is None:
        return Recalled(versions=row.versions)
    return Recalled(packages=_granted(attempt, row))


def keep(attempt: Running, shared: SharedPackages, files: Mapping[str, Content]) -> Packages:
    """The first to arrive counts, so that every worker plays with the same."""
    made = shared.packages
    if made.digest not in files:
        raise ValueError("The parcel does not hold the packages.")
    if earlier := recall(attempt, shared.key).packages:
        return earlier
    storage.save_blob(files[made.digest], replace=True)
    row, is_new = PackageSet.objects.get_or_create(key=shared.key, defaults=made.model_dump())
    if not is_new and storage.load_intact_blob(row.digest) is None:
        PackageSet.objects.filter(pk=row.pk).update(**made.model_dump())
        row.refresh_from_db()
    return _granted(attempt, row)


def _granted(attempt: Running, row: PackageSet) -> Packages:
    """The attempt's worker may now fetch them."""
    with transaction.atomic():
        running = type(attempt).objects.filter(pk=attempt.pk, state=Lease.State.RUNNING)
        running.update(files=sorted({*attempt.files, row.digest}))
        if isinstance(attempt, Attempt) and (game := attempt.match.game) not in row.games:
            PackageSet.objects.filter(pk=row.pk).update(games=[*row.games, game])
    return Packages(digest=row.digest, versions=row.versions, python=row.python)
