"""Whether a worker may have the work that it asks for. Workers share queues, so any of them may be the one to ask."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone

from orchestrator.models import Worker
from workers.contract import Limits, features_needed

from .leases import Leased

AVOID_SECONDS = 600
"""How long work waits for another worker, after one has failed at it. The other may be unable to hear its queue."""
PASS_ON = timedelta(seconds=1)


def with_features(needs: str, features: Iterable[str]) -> str:
    return ",".join(sorted({*needs.split(","), *features} - {""}))


def features_of(limits: Mapping[str, Any] | None) -> set[str]:
    """What a worker needs in order to understand these stored limits."""
    return features_needed(Limits.model_validate(limits)) if limits else set()


def avoided(failed_on: Mapping[str, float] | None) -> frozenset[int]:
    """The keys of the workers that have lately failed at some work."""
    now = timezone.now().timestamp()
    moments = (failed_on or {}).items()
    return frozenset(int(key) for key, moment in moments if abs(now - moment) < AVOID_SECONDS)


def takes_no_work(worker: Worker) -> bool:
    return bool(worker.problem or worker.suspended_until)


def turned_away(worker: Worker, work: Leased, needs: str, features: set[str]) -> bool:
    """If so, the work is free to be offered again."""
    if takes_no_work(worker) or any(feature not in worker.abilities for feature in features):
        _offer_again(work)
        return True
    failed = avoided(work.failed_on)
    if worker.pk in failed and _another_can(with_features(needs, features), failed):
        # After a pause, or this worker would be sent nothing else.
        _offer_again(work, retry_at=timezone.now() + PASS_ON)
        return True
    return False


def _offer_again(work: Leased, **fields: object) -> None:
    type(work).objects.filter(pk=work.pk).update(offered_at=None, **fields)


def _another_can(needs: str, failed: frozenset[int]) -> bool:
    wanted = set(needs.split(",")) - {""}
    others = Worker.objects.available().exclude(pk__in=failed)
    return any(wanted.issubset(abilities) for abilities in others.values_list("abilities", flat=True))
