"""Where a bot's version is fixed, so that uploads and rollbacks no longer change what plays."""

from dataclasses import dataclass

from orchestrator import access
from orchestrator.access import CompetitionAccess, Viewer
from orchestrator.competitions import pinning
from orchestrator.competitions.cutoffs import cutoffs_of
from orchestrator.infra import arrival
from orchestrator.models import Bot, Entrant, Stage, Version


@dataclass(frozen=True)
class Pinned:
    competition: str
    competition_name: str
    stage: int
    stage_name: str
    version: int | None
    """None if it had no working version in time."""
    finished: bool


def pinned_versions(viewer: Viewer, bot: Bot) -> list[Pinned]:
    """For other reads, which must know that the viewer keeps the bot. Newest competition first."""
    entrants = bot.entrants.filter(competition__in=access.visible_competitions(viewer), competition__imported=False)
    found = []
    for entrant in entrants.select_related("competition").order_by("-competition__created_at"):
        competition = entrant.competition
        competition_access = CompetitionAccess(viewer, competition, access.organises(viewer, competition.pk))
        for stage in competition.stages.all():
            if pinned := _pinned(competition_access, stage, entrant):
                found.append(pinned)
    return found


def _pinned(competition_access: CompetitionAccess, stage: Stage, entrant: Entrant) -> Pinned | None:
    state = competition_access.state(stage)
    finished = state == Stage.State.FINISHED
    cutoffs = cutoffs_of(stage)
    deadline = cutoffs.of_entrant(entrant.pk) if cutoffs else None
    if deadline and deadline > arrival.time() and stage.has_set_matches:
        return None
    version: Version | None
    if finished or (state == Stage.State.RUNNING and not stage.takes_new_versions):
        entry = competition_access.entries(stage).filter(entrant=entrant, active=True).first()
        if entry is None and not pinning.came_too_late(stage, entrant):
            return None
        version = entry.version if entry else None
    elif (
        deadline
        and deadline <= arrival.time()
        and not (entrant.withdrawn_at or entrant.disqualified_by_id or entrant.reference_only)
    ):
        version = pinning.version_for(stage, entrant)
    else:
        return None
    competition = competition_access.competition
    number = version.number if version else None
    return Pinned(competition.slug, competition.name, stage.number, stage.name, number, finished)
