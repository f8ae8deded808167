"""The queue of static sites to make, and their files. `ringside/stack/exporter.py` makes them."""

from datetime import timedelta
from typing import IO

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orchestrator.infra import storage
from orchestrator.models import Export

SILENCE = timedelta(seconds=30)
"""After so long without a heartbeat, its maker is taken for dead."""
MAX_TRIES = 3
KEPT = timedelta(days=7)
UNFINISHED = (Export.State.QUEUED, Export.State.RUNNING)


def file_name(export: Export) -> str:
    return f"{storage.EXPORTS}{export.public_id}.zip"


def claim_next() -> Export | None:
    abandoned = Q(state=Export.State.RUNNING, changed_at__lt=timezone.now() - SILENCE)
    for export in Export.objects.filter(Q(state=Export.State.QUEUED) | abandoned).order_by("pk"):
        unchanged = Export.objects.filter(pk=export.pk, tries=export.tries, state=export.state)
        if export.tries >= MAX_TRIES:
            fail(export, f"It was cut off {MAX_TRIES} times.")
        elif unchanged.update(state=Export.State.RUNNING, tries=F("tries") + 1, changed_at=timezone.now()):
            export.tries += 1
            return export
    return None


def report(export: Export, **progress: object) -> bool:
    """False once it has ended, or has been replaced or given to another maker."""
    return bool(_held(export).update(changed_at=timezone.now(), **progress))


def finish(export: Export, packed: IO[bytes]) -> None:
    name = file_name(export)
    default_storage.save(name, File(packed, name))
    report(export, state=Export.State.DONE, size=default_storage.size(name))


def fail(export: Export, error: str) -> None:
    report(export, state=Export.State.FAILED, error=error)


def prune() -> None:
    """Old exports, and the files of those that have been replaced."""
    Export.objects.filter(changed_at__lt=timezone.now() - KEPT).exclude(state__in=UNFINISHED).delete()
    # Listed first, so that a file which is finished meanwhile has its row among those read below.
    stored = set(storage.names(storage.EXPORTS))
    for name in stored.difference(map(file_name, Export.objects.all())):
        default_storage.delete(name)


def _held(export: Export) -> QuerySet[Export]:
    return Export.objects.filter(public_id=export.public_id, tries=export.tries, state=Export.State.RUNNING)
