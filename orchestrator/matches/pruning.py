"""Deletes old replays and logs by each competition's policy. Results, uploads and learning data are never pruned."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from orchestrator.infra import storage
from orchestrator.models import Attempt, Competition

BATCH = 200
"""Files in one pass of the coordinator, which has matches to hand out as well."""
PAUSE_SECONDS = 600
RESTING = "pruning-rests"


@dataclass(frozen=True)
class Kind:
    name: str
    flag: str
    file: Callable[[str], str]


REPLAYS = Kind("replays", "has_replay", storage.replay_name)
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


def prune() -> None:
    if cache.get(RESTING):
        return
    room = BATCH
    for competition in Competition.objects.exclude(keep_replays_days=None, keep_logs_days=None):
        for kind, days in ((REPLAYS, competition.keep_replays_days), (LOGS, competition.keep_logs_days)):
            attempts = list(expired(competition, kind, days).values_list("public_id", flat=True)[:room])
            # The record first: a crash between the two leaves a file that nothing names, never a link to nothing.
            Attempt.objects.filter(public_id__in=attempts).update(**{kind.flag: False})
            for attempt in attempts:
                default_storage.delete(kind.file(attempt))
            room -= len(attempts)
    if room:
        cache.set(RESTING, True, PAUSE_SECONDS)
