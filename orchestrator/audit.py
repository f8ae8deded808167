"""The log of what organisers and administrators do. Record a change in the transaction that makes it.

`tests/orchestrator/commands/test_rights.py` fails for a command of theirs that writes anything and records nothing.
"""

from .access import Viewer, organised_competitions, own_bots
from .models import AuditEntry, Bot, Competition, User


def record(actor: Viewer, competition: Competition | None, summary: str, about: User | None = None) -> None:
    """`summary` is a sentence with no secret in it, such as "Paused play.". `rulings.record` calls this itself.

    Name a person by username, and give them as `about`, so that deleting their account takes the name out.
    """
    AuditEntry.objects.create(
        actor_id=actor.user_id,
        competition=competition,
        competition_name=competition.name if competition else "",
        summary=summary.replace("\0", ""),
        about=about,
    )


def record_on_bot(actor: Viewer, bot: Bot, summary: str) -> None:
    """Only if the bot is somebody else's. It goes in the log of each of the actor's competitions that the bot is in."""
    if bot.kind == Bot.Kind.HOUSE or own_bots(actor).filter(pk=bot.pk).exists():
        return
    competitions: list[Competition | None] = list(organised_competitions(actor).filter(entrants__bot=bot))
    for competition in competitions or [None]:
        record(actor, competition, summary, about=bot.owner)
