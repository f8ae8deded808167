"""What a competition that is run from a file needs, with no organiser at a browser."""

from django.db import transaction

from orchestrator import lifecycle
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.models import Match, Stage
from orchestrator.tallies import lock_competition


@transaction.atomic
def discard_unplayed(actor: Viewer, slug: str) -> bool:
    """Make way for a corrected file. False, and nothing changes, once a stage has begun or a person has joined."""
    competition = competition_to_organise(actor, slug)
    lock_competition(competition.pk)
    if competition.stages.exclude(state=Stage.State.PENDING).exists() or competition.memberships.exists():
        return False
    competition.delete()
    return True


def retry_failed(actor: Viewer, slug: str) -> None:
    """Give matches that failed through a fault of ours a fresh start."""
    stages = list(competition_to_organise(actor, slug).stages.values_list("pk", flat=True))
    lifecycle.rerun(Match.objects.filter(stage__in=stages, state=Match.State.FAILED))
