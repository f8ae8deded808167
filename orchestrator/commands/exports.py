"""Asking for a competition's static site, which is made in the background."""

from django.db import transaction

from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.competitions.exports import UNFINISHED
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Export


@transaction.atomic
def start_export(actor: Viewer, slug: str) -> None:
    """It replaces the last one. While one is being made, this changes nothing."""
    competition = competition_to_organise(actor, slug)
    lock_competition(competition.pk)
    exports = Export.objects.filter(competition=competition)
    if not exports.filter(state__in=UNFINISHED).exists():
        exports.delete()
        Export.objects.create(competition=competition)
        audit.record(actor, competition, "Asked for the static site.")


@transaction.atomic
def discard_export(actor: Viewer, slug: str) -> None:
    """Stops one that is being made."""
    competition = competition_to_organise(actor, slug)
    deleted, _ = Export.objects.filter(competition=competition).delete()
    if deleted:
        audit.record(actor, competition, "Discarded the static site.")
