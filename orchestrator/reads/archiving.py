"""What a competition takes up on disk, and how long it is kept."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from statistics import fmean

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count, Sum

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.competitions import references
from orchestrator.competitions.archiving import archive_obstacle
from orchestrator.matches import pruning
from orchestrator.models import Attempt, Competition, Match, Round, Version
from orchestrator.reads.operations import require_organiser

SAMPLE = 20
CACHE_SECONDS = 60
MAX_COUNTED = 5000
"""With more matches than this, files are counted in the first few matches of each round, and scaled up."""


@dataclass(frozen=True)
class Disk:
    total: int
    free: int
    database: int

    @property
    def used(self) -> int:
        return self.total - self.free


@dataclass(frozen=True)
class Files:
    name: str
    count: int
    size: int
    """For replays and logs, estimated from the latest few."""
    is_estimate: bool = False
    """Even the count is."""


@dataclass(frozen=True)
class ArchiveSettings:
    replays_days: int | None
    logs_days: int | None
    archived_at: datetime | None
    obstacle: str
    """Why it cannot be archived now."""


def disk(viewer: Viewer) -> Disk:
    """Of the site's data folder."""
    require_organiser(viewer)
    usage = shutil.disk_usage(settings.DATA_DIR)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")
        else:
            cursor.execute("SELECT pg_database_size(current_database())")
        return Disk(usage.used + usage.free, usage.free, cursor.fetchone()[0])


def files(viewer: Viewer, slug: str) -> list[Files]:
    competition = competition_to_organise(viewer, slug)
    return cache.get_or_set(f"files:{competition.pk}", lambda: _measure(competition), CACHE_SECONDS) or []


def archive_settings(viewer: Viewer, slug: str) -> ArchiveSettings:
    row = competition_to_organise(viewer, slug)
    return ArchiveSettings(row.keep_replays_days, row.keep_logs_days, row.archived_at, archive_obstacle(row))


def retired_references(viewer: Viewer, slug: str) -> list[str]:
    """A clone leaves these out."""
    return references.retired(competition_to_organise(viewer, slug))


def due_for_pruning(viewer: Viewer, slug: str, replays_days: int | None, logs_days: int | None) -> tuple[int, int]:
    """How many replays and logs this policy would delete at once."""
    competition = competition_to_organise(viewer, slug)
    return (
        pruning.expired(competition, pruning.REPLAYS, replays_days).count(),
        pruning.expired(competition, pruning.LOGS, logs_days).count(),
    )


def _measure(competition: Competition) -> list[Files]:
    rounds = Round.objects.filter(stage__competition=competition)
    sizes_of_rounds = list(rounds.values_list("matches", flat=True))
    attempts = Attempt.objects.filter(match__competition=competition)
    scale = 1.0
    if sum(sizes_of_rounds) > MAX_COUNTED:
        each = ceil(MAX_COUNTED / len(sizes_of_rounds))
        attempts = Attempt.objects.filter(match__in=Match.objects.filter(round__in=rounds, ordinal__lt=each))
        scale = sum(sizes_of_rounds) / sum(min(size, each) for size in sizes_of_rounds)
    found = []
    for kind in (pruning.REPLAYS, pruning.RECORDS, pruning.LOGS):
        kept = attempts.filter(**{kind.flag: True})
        count = round(scale * kept.count())
        if kind is pruning.RECORDS and not count:
            continue
        sizes = []
        for attempt in kept.order_by("-pk").values_list("public_id", flat=True)[:SAMPLE]:
            with suppress(OSError):
                sizes.append(default_storage.size(kind.file(attempt)))
        found.append(Files(kind.name, count, round(count * fmean(sizes or [0])), is_estimate=scale > 1))
    uploads = Version.objects.filter(bot__entrants__competition=competition)
    return [*found, Files("uploads", **uploads.aggregate(count=Count("pk"), size=Sum("size", default=0)))]
