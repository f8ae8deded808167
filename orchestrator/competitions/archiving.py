"""When a competition may be archived, and the checks that keep it as it is afterwards."""

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.errors import Invalid
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Competition, Match, Round, Stage

from .cutoffs import expects_latecomers


def check_not_archived(competition: Competition) -> None:
    if competition.archived_at:
        raise Invalid(f"{competition.name} is archived, so it cannot change unless an organiser reopens it.")


def lock_unarchived(competition: Competition) -> None:
    """Call in the transaction that changes it. It may have been archived while this waited for the lock."""
    lock_competition(competition.pk)
    competition.refresh_from_db(fields=["archived_at"])
    check_not_archived(competition)


def competition_to_change(actor: Viewer, slug: str) -> Competition:
    """Locked, for one of its organisers. Call in a transaction."""
    competition = competition_to_organise(actor, slug)
    lock_unarchived(competition)
    return competition


def archive_obstacle(competition: Competition) -> str:
    if competition.imported:
        return ""
    stages = competition.stages.all()
    if stages.filter(state__in=[Stage.State.STARTING, Stage.State.RUNNING]).exists():
        return "A stage is still being played. Let it finish, or stop it."
    if any(expects_latecomers(stage) for stage in stages.filter(state=Stage.State.FINISHED)):
        return "An extension or a late window is still open. Wait for it, or end it under Course."
    if competition.rulings.filter(applied=False).exists():
        return "A ruling is still being applied."
    if Match.objects.filter(stage__in=stages, state__in=Match.OPEN).exists():
        return "Some matches are being played again."
    if Round.objects.awaiting_release().filter(stage__in=stages).exists():
        return "Some rounds are still hidden. Release them first."
    return ""
