"""Entering bots in a competition, and withdrawing them."""

from collections.abc import Sequence
from itertools import count

from django.db import transaction

from games.matches.names import handle_for
from games.matches.parameters import Parameters
from orchestrator import audit
from orchestrator.access import (
    CompetitionAccess,
    Viewer,
    access_to,
    bot_to_change,
    competition_to_organise,
    one,
    organises,
    own_bots,
    readable_bots,
    visible_bots,
)
from orchestrator.bots import creation, limits, versions
from orchestrator.competitions import pinning, rulings
from orchestrator.competitions.archiving import check_not_archived, competition_to_change, lock_unarchived
from orchestrator.competitions.ownership import check_room, owners_of
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra import arrival, notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Bot, Competition, Entrant, Membership, Stage
from orchestrator.naming import clean_name
from orchestrator.reads.entering import is_admitted, takes_entries
from workers.contract import Limits

from .bots import Receipt, add_version, bot_for_upload, check_new_name, checked_upload, own_bot_named, store_upload


@arrival.fixed()
def enter_bot(actor: Viewer, slug: str, bot_id: str) -> None:
    """It plays in stages that start from now on, with its latest working version."""
    competition_access = access_to(actor, slug)
    bot = bot_to_change(actor, bot_id)
    competition = competition_access.competition
    _check_open(competition_access, bot)
    with transaction.atomic():
        is_new = not _is_entered(competition, bot)
        entrant = enter(competition, bot)
        if is_new and bot.kind == Bot.Kind.UPLOADED:
            if breach := _breach(bot, competition):
                raise Invalid(
                    f"{breach} Upload it again under the same name on the competition's Enter tab, "
                    f"or with `ringside submit --competition {competition.slug}`."
                )
            limits.bar_breaches(entrant)
        if entrant.eligible:
            check_room(competition, bot)
        owners = [person.pk for person in owners_of(bot)]
        if actor.user_id not in owners:
            audit.record(actor, competition, f"Entered {bot.name}.", about=bot.owner)
        # An administrator who enters a student's bot does not take part.
        admit(competition, [actor.user_id] if actor.user_id and actor.user_id in owners else owners)


def admit(competition: Competition, user_ids: Sequence[int]) -> None:
    """Make them members, even if they were once removed."""
    with transaction.atomic():
        lock_unarchived(competition)
        competition.removals.filter(user__in=user_ids).delete()
        members = [Membership(competition=competition, user_id=user_id) for user_id in user_ids]
        Membership.objects.bulk_create(members, ignore_conflicts=True)


@arrival.fixed()
def upload_and_enter(actor: Viewer, slug: str, name: str, filename: str, content: bytes, team: str = "") -> Receipt:
    """A new bot, entered at once. If it cannot be entered, it is not made.

    If the actor has a bot of that name that has never worked, or that the competition's limits keep out, this is its
    next version.
    """
    competition_access = access_to(actor, slug)
    competition = competition_access.competition
    own = own_bot_named(actor, competition.game, name)
    if not (own and _breach(own, competition)):
        check_new_name(actor, competition.game, name)
    _check_open(competition_access)
    upload = store_upload(actor, "", filename, content, slug)
    with transaction.atomic():
        lock_competition(competition.pk)
        receipt = add_version(actor, bot_for_upload(actor, competition.game, name, team), upload, slug)
        enter_bot(actor, slug, receipt.bot)
    return receipt


def _check_open(competition_access: CompetitionAccess, bot: Bot | None = None) -> None:
    competition = competition_access.competition
    if not is_admitted(competition_access):
        raise Forbidden(f"Join {competition.name} before entering a bot.")
    check_not_archived(competition)
    if takes_entries(competition_access):
        return
    refusal = f"{competition.name} takes no more entries: no stage is left that a new bot could play in."
    if bot and _is_entered(competition, bot):
        if not competition_access.sees_hidden:
            raise Invalid(f"{refusal} {bot.name} stays entered, with the version that was pinned.")
    elif competition_access.sees_hidden and not competition.imported:
        raise Invalid(f"{refusal} To let it in, move the deadline, or add a stage with a later one.")
    else:
        raise Invalid(refusal)


def _is_entered(competition: Competition, bot: Bot) -> bool:
    return competition.entrants.filter(bot=bot, withdrawn_at=None).exists()


def _breach(bot: Bot, competition: Competition) -> str:
    """Of the version that the bot would play."""
    version = versions.chosen_at(bot, None)
    return limits.breach(version, competition) if version else ""


@arrival.fixed()
def carry_over(actor: Viewer, slug: str, bot_id: str) -> None:
    """Enter a bot from another of the organiser's competitions. It plays but cannot win."""
    competition = competition_to_organise(actor, slug)
    with transaction.atomic():
        entrant = enter(competition, one(readable_bots(actor), public_id=bot_id), eligible=False)
        Entrant.objects.filter(pk=entrant.pk).update(eligible=False)
        audit.record(actor, competition, f"Carried over {entrant.bot.name}.", about=entrant.bot.owner)
        to_come = _stages_to_join(competition, entrant.bot)
        if to_come and entrant.bot.current_id and not any(pinning.version_for(stage, entrant) for stage in to_come):
            raise Invalid(
                f"{entrant.bot.name} had no working version at the deadline of {competition.name}, "
                "so it would not play. To let it in, move the deadline."
            )


def _stages_to_join(competition: Competition, bot: Bot) -> list[Stage]:
    """For a bot that an organiser adds, which no deadline keeps out. Empty if no stage is planned or playing."""
    unfinished = competition.stages.exclude(state=Stage.State.FINISHED)
    to_come = [stage for stage in unfinished if stage.state != Stage.State.RUNNING or stage.takes_new_versions]
    if unfinished and not to_come and not unfinished.filter(entries__entrant__bot=bot).exists():
        raise Invalid(
            f"{bot.name} would not play: {unfinished[0].name} has started, and no stage follows it. Add a stage first."
        )
    return to_come


def set_eligible(actor: Viewer, slug: str, bot_id: str, eligible: bool) -> None:
    """This can change who wins, so once play has begun it goes on record."""
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        entrant = one(competition.entrants.select_related("bot"), bot__public_id=bot_id)
        changed = Entrant.objects.filter(pk=entrant.pk, eligible=not eligible).update(eligible=eligible)
        summary = f"{entrant.bot.name} {'may win' if eligible else 'plays but cannot win'}."
        if changed and competition.stages.exclude(state=Stage.State.PENDING).exists():
            rulings.record(actor, competition, "eligibility", summary)
        elif changed:
            audit.record(actor, competition, summary, about=entrant.bot.owner)
        notify.competition_changed(slug)


@arrival.fixed()
def add_house_bot(actor: Viewer, slug: str, name: str, eligible: bool = False) -> str:
    """Returns the bot's id. Unless `eligible`, it plays but cannot win."""
    competition = rulings.open_competition(actor, slug)
    bot = creation.house_bot(competition.game, name, competition)
    _stages_to_join(competition, bot)
    with transaction.atomic():
        enter(competition, bot, eligible)
        audit.record(actor, competition, f"Added the house bot {bot.name}.")
    return bot.public_id


@arrival.fixed()
def add_listed_bot(
    actor: Viewer,
    slug: str,
    name: str,
    filename: str,
    content: bytes,
    eligible: bool = True,
    parameters: Parameters | None = None,
    house_name: str = "",
    reference_only: bool = False,
) -> str:
    """A bot that the organiser supplies, as a competition file does. It has no owner and no trial game.

    `house_name` says that it is that house bot under another name.
    """
    competition = rulings.open_competition(actor, slug)
    allowed = Limits.model_validate(competition.limits)
    upload = versions.store(checked_upload(filename, content, allowed), content)
    with transaction.atomic():
        bot = creation.new_bot(
            competition.game, clean_name(name, "bot"), Bot.Kind.LISTED, is_public=False, house_name=house_name
        )
        given = parameters.model_dump(exclude_defaults=True) if parameters else {}
        versions.record(bot, upload, allowed, actor.user_id, arrival.time(), competition, given)
        enter(competition, bot, eligible, reference_only)
        audit.record(actor, competition, f"Added the bot {bot.name}.")
    return bot.public_id


@arrival.fixed()
def withdraw_bot(actor: Viewer, slug: str, bot_id: str) -> None:
    """It stays in stages that have started, and joins no more."""
    competition = access_to(actor, slug).competition
    organiser = organises(actor, competition.pk)
    bot = one(visible_bots(actor), public_id=bot_id) if organiser else bot_to_change(actor, bot_id)
    withdraw(actor, competition, one(competition.entrants.all(), bot=bot))


@transaction.atomic
def withdraw(actor: Viewer, competition: Competition, entrant: Entrant) -> None:
    """When its owner cannot simply enter it again, or did not ask for it, it goes on record, where it can be undone."""
    bot = entrant.bot
    if not organises(actor, competition.pk):
        bot_to_change(actor, bot.public_id)
    lock_unarchived(competition)
    left = Entrant.objects.filter(pk=entrant.pk, withdrawn_at=None).update(withdrawn_at=arrival.time())
    asked = own_bots(actor).filter(pk=bot.pk).exists()
    if left and bot.kind == Bot.Kind.UPLOADED and (not asked or pinning.has_pinned(competition)):
        details = {"entrant": entrant.pk, "entered_at": entrant.entered_at.isoformat()}
        rulings.record(actor, competition, "withdrawal", f"Withdrew {bot.name}.", "", **details)
    elif left and not asked:
        audit.record(actor, competition, f"Withdrew {bot.name}.")
    notify.competition_changed(competition.slug)


def enter(competition: Competition, bot: Bot, eligible: bool = True, reference_only: bool = False) -> Entrant:
    if bot.game != competition.game:
        raise Invalid(f"{bot.name} plays {bot.game}, and {competition.name} is for {competition.game}.")
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired.")
    if competition.imported:
        raise Invalid(f"{competition.name} takes no entries.")
    with transaction.atomic():
        lock_unarchived(competition)
        notify.competition_changed(competition.slug)
        notify.bot_changed(bot.public_id)
        if entrant := competition.entrants.filter(bot=bot).first():
            if entrant.withdrawn_at or entrant.reference_only:
                if entrant.reference_only:
                    entrant.eligible = eligible
                entrant.reference_only = reference_only
                entrant.withdrawn_at = None
                entrant.entered_at = arrival.time()
                entrant.save()
            return entrant
        others = list(competition.entrants.values_list("bot__name", "handle"))
        if bot.name.casefold() in {name.casefold() for name, _ in others}:
            raise Invalid(f"{competition.name} already has a bot called {bot.name}.")
        taken = {handle.lower() for _, handle in others}
        plain = handle_for(bot.name)
        handles = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        handle = next(handle for handle in handles if handle.lower() not in taken)
        entrant = Entrant.objects.create(
            competition=competition,
            bot=bot,
            handle=handle,
            eligible=eligible,
            reference_only=reference_only,
            entered_at=arrival.time(),
        )
        if bot.kind == Bot.Kind.HOUSE and competition.game_bundle:
            creation.bar_other_copies(entrant)
        return entrant
