"""Whom a bot may meet outside a competition, on what terms, and how much of that one person may ask for.

An opponent is named as `self`, `house:NAME`, a public or own bot's id, or `ID@NUMBER` for a version of an own bot.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from orchestrator import access
from orchestrator.access import Viewer, bot_to_change, one, signed_in
from orchestrator.bots.limits import competition_for, upload_limits
from orchestrator.errors import Invalid, NotFound, TooMany
from orchestrator.infra.locks import lock_rows
from orchestrator.infra.rate_limit import check_rate
from orchestrator.matches import terms
from orchestrator.models import Bot, Competition, Match, Stage, StrengthTest, Terms, User, Version

from . import creation

SELF = "self"
HOUSE = "house:"
HOUR = timedelta(hours=1)
MAX_CHOSEN_SECONDS = 1800
"""Chosen options may give a match this much thinking time, or as much as it would have without them."""
MAX_WAITING = 10
"""For one person. Practice jumps the queue, so a pile of it would hold up everyone else's."""
OPEN_TO_PRACTICE = Q(
    is_public=True, kind__in=[Bot.Kind.UPLOADED, Bot.Kind.HOUSE], retired_at=None, current__isnull=False
)


def challenger(actor: Viewer, bot_id: str, number: int | None) -> Version:
    """A version of the actor's own bot: the one that plays, unless another is named."""
    signed_in(actor)
    bot = bot_to_change(actor, bot_id)
    if bot.kind != Bot.Kind.UPLOADED:
        raise Invalid(f"{bot.name} was not uploaded here. Name it as the opponent of a bot that was.")
    return _version(bot, number)


def opponent(actor: Viewer, ours: Version, name: str, competition: Competition | None = None) -> Version:
    return ours if name.strip().lower() == SELF else opponent_in(actor, ours.bot.game, name, competition)


def opponent_in(actor: Viewer, game: str, name: str, competition: Competition | None = None) -> Version:
    name = name.strip().lower()
    if name.startswith(HOUSE):
        # It may still be building, if nobody has wanted it before; its matches then wait.
        version = creation.usable_house_version(game, name.removeprefix(HOUSE), competition)
        if version is None:
            raise Invalid(f"{name} does not build on this site's workers. Tell an organiser.")
        return version
    bot_id, at, number = name.partition("@")
    own = Q(pk__in=access.own_bots(actor))
    try:
        bot = one(Bot.objects.filter(own if at else own | OPEN_TO_PRACTICE, game=game), public_id=bot_id)
    except NotFound:
        ways = f"{SELF}, {HOUSE}NAME, the id of a public {game} bot, or ID@NUMBER for a version of your own"
        raise Invalid(f"{name!r} is not an opponent that you can play. Give {ways}.") from None
    if hidden := _embargo_on(actor, bot):
        raise Invalid(f"{bot.name} cannot be played until {hidden.name} has been released: it would give that away.")
    if at and not (number.isdecimal() and len(number) < 10):
        raise Invalid(f"In {name!r}, a version's number should follow the @.")
    return _version(bot, int(number) if at else None)


def rehearsed(actor: Viewer, bot: Bot, slug: str = "") -> Competition | None:
    """The competition named, or else the one that the bot entered last, so that practice is like the real thing."""
    competition = competition_for(actor, bot.public_id, slug)
    if competition and competition.game != bot.game:
        raise Invalid(f"{bot.name} plays {bot.game}, and {competition.name} is for {competition.game}.")
    return competition


def limits_for(actor: Viewer, bot: Bot, slug: str = "") -> dict[str, Any]:
    return upload_limits(actor, bot.public_id, slug).model_dump(exclude_defaults=True)


def terms_for(actor: Viewer, bot: Bot, slug: str = "", options: Mapping[str, Any] | None = None) -> Terms:
    """Those of the `rehearsed` competition, with these options over its own."""
    competition = rehearsed(actor, bot, slug)
    limits = limits_for(actor, bot, slug)
    usual = terms.for_casual(bot.game, competition, limits)
    if not options:
        return usual
    chosen = terms.for_casual(bot.game, competition, limits, options)
    check_thinking_time(usual, chosen)
    return chosen


def check_thinking_time(usual: Terms, chosen: Terms) -> None:
    if seconds := terms.game_of(chosen).match_seconds:
        allowed = max(seconds(usual.options), MAX_CHOSEN_SECONDS)
        if seconds(chosen.options) > allowed:
            raise Invalid(
                f"With these options a match could take {seconds(chosen.options):,.0f} s, and the limit here is "
                f"{allowed:,.0f} s. `ringside play` has no such limit."
            )


def practice_matches() -> QuerySet[Match]:
    """Those that count towards a person's hourly quota."""
    return Match.objects.filter(kind__in=[Match.Kind.PRACTICE, Match.Kind.PERSON])


def check_practice_quota(actor: Viewer, wanted: int) -> None:
    check_quota(actor, practice_matches(), wanted, settings.PRACTICE_PER_HOUR, HOUR, "practice matches an hour")


def check_room_for_practice(actor: Viewer, wanted: int) -> None:
    """The hourly quota, and the limit on those that wait."""
    check_practice_quota(actor, wanted)
    own = Match.objects.filter(kind=Match.Kind.PRACTICE, requested_by=actor.user_id)
    # One that no worker can play must not shut its author out for ever.
    waiting = own.filter(state__in=Match.OPEN, created_at__gt=timezone.now() - HOUR)
    if waiting.count() + wanted > MAX_WAITING:
        raise TooMany(f"At most {MAX_WAITING} of your practice matches may wait at once. Let some finish.", 10)


def check_quota(
    actor: Viewer, rows: QuerySet[Match] | QuerySet[StrengthTest], wanted: int, quota: int, span: timedelta, what: str
) -> None:
    """Raises TooMany. Call in the transaction that makes the rows: the person stays locked until it ends."""
    lock_rows(User.objects.filter(pk=signed_in(actor)))
    if wanted > quota:
        raise Invalid(f"This site allows {quota} {what}.")
    own = rows.filter(requested_by=actor.user_id)
    message = f"That would pass your quota of {quota} {what}."
    check_rate(own, "created_at", limit=quota, span=span, message=message, wanted=wanted)


def _embargo_on(actor: Viewer, bot: Bot) -> Stage | None:
    """Most bots play the same game twice, so practice against a rival would foretell the hidden match with it."""
    if bot.kind != Bot.Kind.UPLOADED or access.own_bots(actor).filter(pk=bot.pk).exists():
        return None
    stages = Stage.objects.filter(competition__in=access.visible_competitions(actor), competition__entrants__bot=bot)
    return stages.filter(hidden=True, public_state__in=[Stage.State.STARTING, Stage.State.RUNNING]).first()


def _version(bot: Bot, number: int | None) -> Version:
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired.")
    version = bot.current if number is None else bot.versions.filter(number=number).first()
    if version is None:
        missing = "working version yet" if number is None else f"version {number}"
        raise Invalid(f"{bot.name} has no {missing}.")
    if not version.program:
        raise Invalid(f"Version {number} of {bot.name} has not been built.")
    return version
