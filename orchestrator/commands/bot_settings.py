"""Looking after a bot: rolling back, renaming, sharing with a team, and retiring."""

from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import Q

from orchestrator import audit
from orchestrator.access import Viewer, bot_to_change, one
from orchestrator.bots import creation, limits, versions
from orchestrator.competitions import ownership
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra import arrival
from orchestrator.infra.locks import lock_bot, lock_competitions_of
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
    audit.record_on_bot(actor, bot, f"Chose {version} to play.")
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
    renamed = name != bot.name
    bot.description = description.replace("\0", "")[:2000]
    bot.is_public = is_public
    changed = ["name", "description", "is_public"]
    if team != (bot.team.public_id if bot.team else ""):
        _hand_over(actor, bot, team)
        changed += ["team", "owner"]
    try:
        with ownership.changing(actor, [bot]):
            if renamed:
                _check_name_is_not_archived(bot)
            what = f"Renamed {bot.name} to {name}." if renamed else f"Changed the settings of {name}."
            audit.record_on_bot(actor, bot, what)
            bot.name = name
            bot.save(update_fields=changed)
            versions.refresh_current(bot)
    except IntegrityError:
        raise taken from None


def _hand_over(actor: Viewer, bot: Bot, team_id: str) -> None:
    """Moved to a team that its author is in, it keeps that author."""
    is_owner = actor.user_id in [person.pk for person in ownership.owners_of(bot)]
    if bot.team and not (actor.is_admin or actor.user_id in (bot.owner_id, bot.team.founder_id)):
        raise Forbidden(f"Only the author of {bot.name} or the founder of {bot.team.name} can take it out of the team.")
    bot.team = own_team(actor, team_id) if team_id else None
    if bot.team is None:
        # An administrator from outside the team gives it back to its author.
        bot.owner_id = actor.user_id if is_owner else bot.owner_id
    elif not bot.team.members.filter(pk=bot.owner_id or 0).exists():
        bot.owner_id = actor.user_id


def _check_name_is_not_archived(bot: Bot) -> None:
    """Its name is in every result and replay."""
    on_record = bot.entrants.filter(Q(withdrawn_at=None) | Q(entries__isnull=False))
    if entrant := on_record.exclude(competition__archived_at=None).first():
        raise Invalid(
            f"{bot.name} keeps its name, because it is in the record of {entrant.competition.name}, which is archived. "
            "To play under another name, upload it as a new bot."
        )


@arrival.fixed()
def retire_bot(actor: Viewer, bot_id: str) -> None:
    """For good. Its results stay; the matches that it had not yet begun are void."""
    bot = _active_bot(actor, bot_id)
    with transaction.atomic():
        lock_competitions_of([bot])
        # Never before an archiving that overtook this request, or it would count in that record.
        archivings = bot.entrants.values_list("competition__archived_at", flat=True)
        at = max([arrival.time(), *(archived_at + datetime.resolution for archived_at in archivings if archived_at)])
        Bot.objects.filter(pk=bot.pk).update(retired_at=at)
        audit.record_on_bot(actor, bot, f"Retired {bot.name}.")
        versions.refresh_current(bot)
    waiting = Match.objects.filter(state__in=[Match.State.BLOCKED, Match.State.READY, Match.State.FAILED])
    corrections.void(waiting.filter(seats__bot=bot, competition__archived_at=None), ruling=None)


def _active_bot(actor: Viewer, bot_id: str) -> Bot:
    bot = bot_to_change(actor, bot_id)
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired.")
    if bot.kind == Bot.Kind.HOUSE:
        raise Invalid(f"{bot.name} is a house bot, and stays as its game ships it.")
    return bot
