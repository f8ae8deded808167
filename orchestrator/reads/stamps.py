"""One cheap query that tells whether a visitor's page would still come out the same."""

from dataclasses import dataclass

from django.db.models import QuerySet, Subquery
from django.utils import timezone

from orchestrator import access
from orchestrator.models import AuditEntry, Competition


@dataclass(frozen=True)
class Stamp:
    """It is only for comparing, and is never shown: the log also counts what organisers do in secret."""

    setting: object
    """Changes with who may look, a stage's state, a deadline's passing, and all that organisers and admins do."""
    feed_position: int


def of_competition(slug: str) -> Stamp | None:
    """None if a visitor may not see it."""
    return _stamp(_public().filter(slug=slug))


def of_match(match_id: str) -> Stamp | None:
    """Its competition's."""
    return _stamp(_public().filter(matches__public_id=match_id))


def of_site() -> Stamp | None:
    return _stamp(_public())


def _public() -> QuerySet[Competition]:
    return access.visible_competitions(access.VISITOR)


def _stamp(competitions: QuerySet[Competition]) -> Stamp | None:
    # Every command of an organiser writes to the log, and a test holds new commands to that.
    last_logged = Subquery(AuditEntry.objects.order_by("-pk").values("pk")[:1])
    rows = competitions.values_list("feed_position", "stages__deadline", "pk", "stages__public_state", last_logged)
    now = timezone.now()
    position = 0
    setting = []
    for feed_position, deadline, *others in rows.order_by("pk", "stages__number"):
        position += feed_position
        setting.append((deadline is not None and deadline <= now, others))
    return Stamp(setting, position) if setting else None
