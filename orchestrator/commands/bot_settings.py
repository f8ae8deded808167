"""Looking after a bot: rolling back, renaming, sharing with a team, and retiring."""

from django.db import IntegrityError, transaction

from orchestrator.access import Viewer, bot_to_change, one
from orchestrator.bots import creation, limits, versions
from orchestrator.competitions import ownership
from orchestrator.errors import Invalid
from orchestrator.infra import arrival
from orchestrator.infra.locks import lock_bot
from orchestrator.matches import corrections
from orchestrator.models import Bot, Entrant, Match, Selection, Version
from orchestrator.naming import clean_name

from .teams import own_team


@arrival.fixed()
@transaction.atomic
def select_version(actor: Viewer, bot_id: str, number: int) -> None:
    """Play this version from now on. Like an upload, it changes nothing that is already pinned."""
    bot = _active_bot(actor, bot_id)
    version = one(bot.versions.all(), number=number)
    if version.state != Version.State.READY:
        raise Invalid(f"Version {number} has not passed its build and trial game, so it cannot play.")
    for entrant in limits.still_to_play().filter(barred_versions=version):
        if breach := limits.breach(version, entrant.competition):
            raise Invalid(f"{breach} To play it elsewhere, withdraw the bot from there first.")
        entrant.barred_versions.remove(version)  # The limit has been raised since.
    lock_bot(bot)
    Selection.objects.create(bot=bot, version=version, at=arrival.time())
    versions.refresh_current(bot)


@arrival.fixed()
def change_bot(actor: Viewer, bot_id: str, *, name: str, description: str, is_public: bool, team: str) -> None:
    """`team` is the id of one of the actor's teams, or empty. Opponents go on knowing it by its first name."""
    bot = _active_bot(actor, bot_id)
    name = clean_name(name, "bot", longest=60)
    rivals = Entrant.objects.filter(competition__entrants__bot=bot, bot__name__iexact=name).exclude(bot=bot)
    taken = Invalid(f"There is already a bot called {name}. Choose another name.")
    if name != bot.name and (creation.is_house_name(bot.game, name) or rivals.exists()):
        raise taken
    bot.name = name
    bot.description = description.replace("\0", "")[:2000]
    bot.is_public = is_public
    if team != (bot.team.public_id if bot.team else ""):
        bot.team = own_team(actor, team) if team else None
        bot.owner_id = actor.user_id
    try:
        with ownership.changing(actor, [bot]):
            bot.save(update_fields=["name", "description", "is_public", "team", "owner"])
            versions.refresh_current(bot)
    except IntegrityError:
        raise taken from None


@arrival.fixed()
def retire_bot(actor: Viewer, bot_id: str) -> None:
    """For good. Its results stay; the matches that it had not yet begun are void."""
    bot = _active_bot(actor, bot_id)
    with transaction.atomic():
        Bot.objects.filter(pk=bot.pk).update(retired_at=arrival.time())
        versions.refresh_current(bot)
    waiting = Match.objects.filter(state__in=[Match.State.BLOCKED, Match.State.READY, Match.State.FAILED])
    corrections.void(waiting.filter(seats__bot=bot), ruling=None)


def _active_bot(actor: Viewer, bot_id: str) -> Bot:
    bot = bot_to_change(actor, bot_id)
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired.")
    if bot.kind == Bot.Kind.HOUSE:
        raise Invalid(f"{bot.name} is a house bot, and stays as its game ships it.")
    return bot
