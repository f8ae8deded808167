"""The audit log: a competition's for its organisers, and the whole site's for its administrators."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.errors import Forbidden
from orchestrator.models import AuditEntry


@dataclass(frozen=True)
class AuditLine:
    id: int
    at: datetime
    actor: str
    """Empty for a command that was run on the server."""
    competition: str
    """Its slug. Empty for what concerns the site, and once the competition has been deleted."""
    competition_name: str
    summary: str


def entries(viewer: Viewer, slug: str, most: int, before: int | None = None, search: str = "") -> list[AuditLine]:
    """Newest first. Without a slug, those of the whole site."""
    rows = AuditEntry.objects.select_related("actor", "competition").order_by("-pk")
    if slug:
        rows = rows.filter(competition=competition_to_organise(viewer, slug))
    elif not viewer.is_admin:
        raise Forbidden("Only an administrator of the site can see its whole audit log.")
    if before is not None:
        rows = rows.filter(pk__lt=before)
    if search := search.replace("\0", "").strip():
        rows = rows.filter(
            Q(summary__icontains=search) | Q(actor__username__iexact=search) | Q(competition_name__iexact=search)
        )
    return [
        AuditLine(
            id=row.pk,
            at=row.at,
            actor=row.actor.username if row.actor else "",
            competition=row.competition.slug if row.competition else "",
            competition_name=row.competition_name,
            summary=row.summary,
        )
        for row in rows[:most]
    ]
