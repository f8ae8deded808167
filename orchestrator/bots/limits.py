"""Which limits apply to a bot outside a competition's matches."""

from collections.abc import Mapping

from django.db.models import Q, QuerySet

from orchestrator import access
from orchestrator.access import Viewer, one
from orchestrator.catalogue import known_game
from orchestrator.models import Bot, Competition, Entrant, Stage, Version
from workers.contract import MB, Limits

BUILD_LIMITS = {
    "unpacked_mb": "{:,} MB unpacked",
    "upload_files": "{:,} files",
    "build_seconds": "{:,} s to build",
    "build_memory_mb": "{:,} MB of memory to build",
}


def upload_limits(viewer: Viewer, bot_id: str = "", competition: str = "", game: str = "") -> Limits:
    """Those of the competition named, or else of the one that the bot entered last, or else its game's.

    The upload and its build are also held to the strictest competition in which the bot has yet to play.
    `game` is for a bot that does not exist yet.
    """
    bots = access.visible_bots(viewer).filter(public_id=bot_id)
    chosen = competition_for(viewer, bot_id, competition)
    limits = Limits.model_validate(chosen.limits if chosen else _usual_in(game or _game_of(bots)))
    all_limits = [limits, *(_limits_of(entrant) for entrant in still_to_play().filter(bot__in=bots))]
    strictest = {name: min(getattr(each, name) for each in all_limits) for name in ("upload_mb", *BUILD_LIMITS)}
    return limits.model_copy(update=strictest)


def _game_of(bots: QuerySet[Bot]) -> str:
    return bots.values_list("game", flat=True).first() or ""


def _usual_in(slug: str) -> Mapping[str, int]:
    game = known_game(slug) if slug else None
    return game.limits if game else {}


def competition_for(viewer: Viewer, bot_id: str = "", slug: str = "") -> Competition | None:
    """The one named, or else the one that the bot entered last."""
    if slug:
        return one(access.visible_competitions(viewer), slug=slug)
    bots = access.visible_bots(viewer).filter(public_id=bot_id)
    entered = Competition.objects.filter(entrants__bot__in=bots, entrants__withdrawn_at=None, archived_at=None)
    return entered.order_by("entrants__entered_at").last()


def still_to_play() -> QuerySet[Entrant]:
    """Entrants of competitions that are not over, as far as the public can tell."""
    unfinished = Stage.objects.exclude(public_state=Stage.State.FINISHED).values("competition")
    return Entrant.objects.filter(
        Q(competition__in=unfinished) | ~Q(competition__in=Stage.objects.values("competition")),
        withdrawn_at=None,
        eligible=True,
        competition__archived_at=None,
    ).select_related("competition")


def breach(version: Version, competition: Competition) -> str:
    """The limit of this competition that the version is not known to keep, in words; empty if there is none."""
    allowed = Limits.model_validate(competition.limits)
    title = f"Version {version.number} of {version.bot.name}"
    if version.size > allowed.upload_mb * MB:
        return (
            f"{title} is {version.size:,} bytes, and the upload limit of {competition.name} is {allowed.upload_mb} MB."
        )
    built_under = Limits.model_validate(version.limits)
    for name, wording in BUILD_LIMITS.items():
        had = getattr(built_under, name)
        limit = getattr(allowed, name)
        if had > limit:
            return (
                f"{title} was allowed {wording.format(had)}, "
                f"and the limit of {competition.name} is {wording.format(limit)} ({name})."
            )
    return ""


def bar_breaches(entrant: Entrant) -> None:
    """Keep every version that does not fit from being pinned, even as the last good one."""
    versions = entrant.bot.versions.defer("log")
    entrant.barred_versions.set([version for version in versions if breach(version, entrant.competition)])


def bar_where_it_breaches(version: Version) -> None:
    """A competition that the bot has left, or that is over, may yet take it back or play on."""
    entrants = version.bot.entrants.select_related("competition")
    version.barred_from.set([entrant for entrant in entrants if breach(version, entrant.competition)])


def _limits_of(entrant: Entrant) -> Limits:
    return Limits.model_validate(entrant.competition.limits)
