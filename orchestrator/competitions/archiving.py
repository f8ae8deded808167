"""When a competition may be archived."""

from orchestrator.models import Competition, Match, Round, Stage


def archive_obstacle(competition: Competition) -> str:
    if competition.imported:
        return ""
    stages = competition.stages.all()
    if stages.filter(state__in=[Stage.State.STARTING, Stage.State.RUNNING]).exists():
        return "A stage is still being played. Let it finish, or stop it."
    if competition.rulings.filter(applied=False).exists():
        return "A ruling is still being applied."
    if Match.objects.filter(stage__in=stages, state__in=Match.OPEN).exists():
        return "Some matches are being played again."
    if Round.objects.awaiting_release().filter(stage__in=stages).exists():
        return "Some rounds are still hidden. Release them first."
    return ""
