"""A gauntlet's references: the bots that every entrant is measured against."""

from orchestrator.bots.creation import house_bots
from orchestrator.models import Bot, Competition, Entrant, Stage

from . import pinning

HOUSE = "house:"


def name_of(entrant: Entrant) -> str:
    """As `Stage.against` has it."""
    return HOUSE + entrant.bot.shipped_name if entrant.bot.kind == Bot.Kind.HOUSE else entrant.handle


def entrant_named(competition: Competition, name: str) -> Entrant | None:
    entrants = competition.entrants.select_related("bot")
    if name.startswith(HOUSE):
        return entrants.filter(bot__in=house_bots([name.removeprefix(HOUSE)])).first()
    return entrants.filter(handle=name).first() or entrants.filter(bot__name__iexact=name).first()


def entrants(stage: Stage) -> list[Entrant]:
    return [entrant for name in stage.against if (entrant := entrant_named(stage.competition, name))]


def retired(competition: Competition) -> list[str]:
    """The names of those that any of its stages has, and that play no more."""
    named = (entrant.bot for stage in competition.stages.all() for entrant in entrants(stage))
    return sorted({bot.name for bot in named if bot.retired_at})


def picks(stage: Stage, built_only: bool = False) -> list[pinning.Pick]:
    """Their latest versions. No deadline applies, since they are the organiser's."""
    return [
        pick
        for entrant in entrants(stage)
        for pick in pinning.picks(stage, built_only=built_only, of=entrant, as_reference=True)
    ]


def obstacle(stage: Stage) -> str:
    working = {name_of(pick.entrant) for pick in picks(stage)}
    for name in stage.against:
        if name not in working:
            return f"{stage.name} cannot start: its reference {name} has no working version, or is out of play."
    return ""
