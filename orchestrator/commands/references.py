"""Finding the bots that a gauntlet names, and entering those that are not yet in the competition."""

from collections.abc import Sequence

from orchestrator.access import Viewer, own_bots
from orchestrator.bots import creation
from orchestrator.competitions.archiving import check_not_archived
from orchestrator.competitions.references import HOUSE, entrant_named, name_of
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Competition, Entrant

from .entering import enter


def enter_references(actor: Viewer, competition: Competition, against: Sequence[str]) -> list[str]:
    """For the commands on stages, which have checked the actor. Returns the names to store."""
    check_not_archived(competition)
    names = [name_of(_reference(actor, competition, name.replace("\0", "").strip())) for name in against]
    for name in names:
        if names.count(name) > 1:
            raise Invalid(f"{name} is named twice as a reference.")
    return names


def _reference(actor: Viewer, competition: Competition, name: str) -> Entrant:
    if name.lower().startswith(HOUSE):
        bot = creation.house_bot(competition.game, name[len(HOUSE) :].strip(), competition)
    elif entrant := entrant_named(competition, name):
        bot = entrant.bot
        if entrant.eligible and bot.kind == Bot.Kind.UPLOADED and not own_bots(actor).filter(pk=bot.pk).exists():
            raise Invalid(f"{bot.name} is a contestant’s bot. A reference is a house bot, or one of your own.")
    elif own := own_bots(actor).filter(game=competition.game, name__iexact=name).first():
        bot = own
    else:
        raise Invalid(
            f"There is no bot called {name!r} in {competition.name} or among your own. "
            f"For a house bot, write {HOUSE}NAME."
        )
    if entrant := competition.entrants.filter(bot=bot, withdrawn_at=None).select_related("bot").first():
        return entrant
    return enter(competition, bot, eligible=False, reference_only=True)
