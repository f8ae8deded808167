"""Tells cheaply whether a visitor's page would still come out the same."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Subquery
from django.utils import timezone

from orchestrator import access
from orchestrator.infra.changes import Changes
from orchestrator.models import AuditEntry

Lookup = tuple[tuple[str, str], ...]
"""Picks out public competitions. The empty one means all."""


@dataclass(frozen=True)
class Stamp:
    """It is only for comparing, and is never shown, since it also counts what is done in secret."""

    setting: object
    """Changes with who may look, a stage's state, a deadline's passing, and all that organisers and admins do."""
    position: int
    """Rises with the feed's position, and with every other write by any process."""


def of_competition(slug: str) -> Lookup:
    return (("slug", slug),)


def of_match(match_id: str) -> Lookup:
    return (("matches__public_id", match_id),)


def of_site() -> Lookup:
    return ()


class Stamps:
    """For one thread."""

    def __init__(self) -> None:
        self._changes = Changes()
        self._position = 0
        self._stages = lru_cache(maxsize=256)(_stages)

    def read(self, lookup: Lookup) -> Stamp | None:
        """None if there is no such competition that a visitor may see."""
        if self._changes.happened():
            self._position += 1
            self._stages.cache_clear()
        now = timezone.now()
        setting = [(deadline is not None and deadline <= now, rest) for deadline, *rest in self._stages(lookup)]
        return Stamp(setting, self._position) if setting else None


def _stages(lookup: Lookup) -> list[tuple[datetime | None, Any, Any, Any]]:
    competitions = access.visible_competitions(access.VISITOR).filter(*lookup).order_by("pk", "stages__number")
    # Every command of an organiser writes to the log, and a test holds new commands to that.
    last_logged = Subquery(AuditEntry.objects.order_by("-pk").values("pk")[:1])
    return list(competitions.values_list("stages__deadline", "pk", "stages__public_state", last_logged))
