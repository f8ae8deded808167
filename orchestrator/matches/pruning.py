"""Deletes old replays, records and logs, and learning files that no snapshot holds. Results and uploads stay."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F, QuerySet
from django.utils import timezone

from orchestrator.infra import references, storage
from orchestrator.models import Attempt, Bot, Competition, Match, Seat

BATCH = 200
"""Files in one pass of the coordinator, which has matches to hand out as well."""
PAUSE_SECONDS = 600
RESTING = "pruning-rests"
WRITES_KEPT = timedelta(days=1)
FIRST_PRUNING_MIGRATION = "0002_superseded_games"


@dataclass(frozen=True)
class Kind:
    name: str
    flag: str
    file: Callable[[str], str]


REPLAYS = Kind("replays", "has_replay", storage.replay_name)
RECORDS = Kind("records", "has_record", storage.record_name)
"""They are kept as long as replays are."""
LOGS = Kind("logs", "has_logs", storage.logs_name)


def expired(competition: Competition, kind: Kind, days: int | None) -> QuerySet[Attempt]:
    """Nothing goes before the public could see it: days count from the match, and from the latest release."""
    if days is None:
        return Attempt.objects.none()
    limit = timezone.now() - timedelta(days=days)
    if competition.rulings.filter(kind="release", made_at__gt=limit).exists():
        return Attempt.objects.none()
    released = Attempt.objects.filter(match__competition=competition, match__round__released=True)
    return released.filter(ended_at__lt=limit, **{kind.flag: True})


def expired_practice(kind: Kind) -> QuerySet[Attempt]:
    """Of practice matches, strength tests and trial games. The trial of each bot's current version stays."""
    limit = timezone.now() - timedelta(days=settings.KEEP_PRACTICE_DAYS)
    if not settings.KEEP_PRACTICE_DAYS or _pruning_since() > limit:
        return Attempt.objects.none()
    current_trials = Bot.objects.filter(current__trial__isnull=False).values("current__trial")
    matches = Match.objects.filter(competition=None).exclude(pk__in=current_trials)
    return Attempt.objects.filter(match__in=matches, ended_at__lt=limit, **{kind.flag: True})


def _pruning_since() -> datetime:
    """Release 0.1.0 kept these files for ever, so whoever upgrades gets the full period to change the setting."""
    migration = MigrationRecorder.Migration.objects.get(app="orchestrator", name=FIRST_PRUNING_MIGRATION)
    return migration.applied


def prune() -> None:
    if cache.get(RESTING):
        return
    room = BATCH
    for kind, due in _due():
        attempts = list(due.values_list("public_id", flat=True)[:room])
        # The record first: a crash between the two leaves a file that nothing names, never a link to nothing.
        Attempt.objects.filter(public_id__in=attempts).update(**{kind.flag: False})
        for attempt in attempts:
            default_storage.delete(kind.file(attempt))
        room -= len(attempts)
    room -= _prune_writes(room)
    if room:
        cache.set(RESTING, True, PAUSE_SECONDS)


def _due() -> Iterator[tuple[Kind, QuerySet[Attempt]]]:
    for competition in Competition.objects.exclude(keep_replays_days=None, keep_logs_days=None):
        yield REPLAYS, expired(competition, REPLAYS, competition.keep_replays_days)
        yield RECORDS, expired(competition, RECORDS, competition.keep_replays_days)
        yield LOGS, expired(competition, LOGS, competition.keep_logs_days)
    for kind in (REPLAYS, RECORDS, LOGS):
        yield kind, expired_practice(kind)


def _prune_writes(max_seats: int) -> int:
    """Once a round is sealed, only its snapshot is read. Returns how many seats' writes it has forgotten."""
    limit = timezone.now() - WRITES_KEPT
    sealed = Seat.objects.filter(
        entry__stage__learning=True,
        entry__learned_through__gte=F("match__round__number"),
        match__finished_at__lt=limit,
    )
    seats = dict(sealed.exclude(writes={}).order_by().values_list("pk", "writes")[:max_seats])
    if not seats:
        return 0
    unused = {digest for writes in seats.values() for digest, _ in writes.values()}
    # In this order, so that writes which are sealed meanwhile are seen by one or the other.
    unused.difference_update(references.unsealed_writes())
    unused.difference_update(digest for digest, _ in references.blobs())
    for name in map(storage.blob_name, unused):
        # A recent file may belong to an upload or a report that has yet to commit.
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < limit:
                default_storage.delete(name)
    Seat.objects.filter(pk__in=seats).update(writes={})
    return len(seats)
