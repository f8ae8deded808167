"""A competition from an entrant's side: may I enter, by when, and which version of my bot plays?"""

from dataclasses import dataclass
from datetime import datetime
from secrets import compare_digest

from orchestrator import access
from orchestrator.access import CompetitionAccess, Viewer, one
from orchestrator.competitions import pinning
from orchestrator.competitions.cutoffs import cutoffs_of, own_deadline
from orchestrator.errors import Invalid, NotFound
from orchestrator.infra import arrival
from orchestrator.models import Bot, Competition, Entrant, Stage, Version
from orchestrator.reads.bots import BotSummary, CompetitionName, OwnBot, with_status
from orchestrator.reads.extensions import Deadline, deadlines_in

OPENINGS_SHOWN = 10


@dataclass(frozen=True)
class Pin:
    """Where one bot stands with one stage."""

    stage: str
    status: str
    """`playing` or `pinned` (both with a version), `building`, `open` to uploads, `starting`, `late` or `out`."""
    version: int | None = None
    sha256: str = ""
    must_qualify: bool = False
    can_be_replaced: bool = False
    """It has played, but its extension or the late window is still open."""


@dataclass(frozen=True)
class OwnEntry:
    own: OwnBot
    entered: bool
    eligible: bool
    disqualified: bool
    pins: list[Pin]


@dataclass(frozen=True)
class EntryOverview:
    registration: str
    admitted: bool
    """Registration lets this viewer enter bots."""
    closed: bool
    """No stage is left that a new entry could play in."""
    bots_per_owner: int | None
    deadlines: list[Deadline]
    bots: list[OwnEntry]
    """The viewer's bots for this game."""


def entry_overview(viewer: Viewer, slug: str) -> EntryOverview:
    competition_access = access.access_to(viewer, slug)
    competition = competition_access.competition
    stages = list(competition.stages.all())
    bots = access.own_bots(viewer).filter(game=competition.game)
    entrants = {row.bot.public_id: row for row in competition.entrants.filter(bot__in=bots).select_related("bot")}
    return EntryOverview(
        registration=competition.registration,
        admitted=is_admitted(competition_access),
        closed=not takes_entries(competition_access),
        bots_per_owner=competition.bots_per_owner,
        deadlines=deadlines_in(competition, viewer.user_id),
        bots=[
            _own_entry(competition_access, stages, own, entrants.get(own.bot.id))
            for own in with_status(bots)
            if own.bot.id in entrants or not own.bot.retired_at
        ],
    )


def invitation(viewer: Viewer, slug: str, code: str) -> CompetitionName:
    """The code is also the way into a private competition, so a wrong one must not show that there is any."""
    competition = one(Competition.objects.all(), slug=slug)
    typed = "".join(code.split()).lower().encode(errors="replace")
    right = compare_digest(typed, competition.join_code.encode())
    removed = competition.removals.filter(user=viewer.user_id or 0, join_code=competition.join_code).exists()
    if (removed or not right) and not access.visible_competitions(viewer).filter(pk=competition.pk).exists():
        raise NotFound
    if competition.registration == Competition.Registration.CLOSED:
        raise Invalid("Registration is closed. Ask an organiser to add you.")
    if removed:
        raise Invalid("An organiser has removed you, so this code does not admit you. Ask them to add you again.")
    if not right:
        raise Invalid("That is not the join code. Ask an organiser for the current one.")
    return CompetitionName(competition.slug, competition.name)


def openings(viewer: Viewer, bot: BotSummary) -> list[CompetitionName]:
    """The newest competitions that the viewer could enter this bot in."""
    entered = Entrant.objects.filter(bot__public_id=bot.id, withdrawn_at=None).values("competition")
    unfinished = Stage.objects.exclude(public_state=Stage.State.FINISHED).values("competition")
    rows = access.visible_competitions(viewer).filter(game=bot.game, archived_at=None, pk__in=unfinished)
    accesses = (
        CompetitionAccess(viewer, row, access.organises(viewer, row.pk))
        for row in rows.exclude(pk__in=entered).order_by("-created_at")[:OPENINGS_SHOWN]
    )
    return [
        CompetitionName(competition_access.competition.slug, competition_access.competition.name)
        for competition_access in accesses
        if takes_entries(competition_access) and is_admitted(competition_access)
    ]


def is_admitted(sight: CompetitionAccess) -> bool:
    competition = sight.competition
    if sight.sees_hidden or competition.registration == Competition.Registration.OPEN:
        return True
    return sight.viewer.user_id is not None and competition.memberships.filter(user=sight.viewer.user_id).exists()


def takes_entries(sight: CompetitionAccess) -> bool:
    competition = sight.competition
    if competition.archived_at or competition.imported:
        return False
    stages = list(competition.stages.all())
    if not stages:
        return True
    # A stage with `take` draws on the one before, so only a ladder or a stage without it lets a newcomer in.
    return any(_is_open(sight, stage) and (stage.number == 1 or stage.take is None) for stage in stages)


def awaited_stage(bot: Bot) -> Stage | None:
    """A stage that has pinned this bot at its deadline and has not begun, as far as the public can tell."""
    awaited = Stage.objects.filter(public_state__in=[Stage.State.PENDING, Stage.State.STARTING])
    for entrant in bot.entrants.filter(competition__archived_at=None):
        for stage in awaited.filter(competition=entrant.competition_id).select_related("competition"):
            # Withdrawing after the deadline does not free it, since that can be undone.
            if _past_deadline(stage, entrant.withdrawn_at, entrant):
                return stage
    return None


def running_ladders(viewer: Viewer, bot_id: str) -> list[CompetitionName]:
    """Where new starting data would reach this bot before the next round."""
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    entered = access.visible_competitions(viewer).filter(entrants__bot=bot, entrants__withdrawn_at=None)
    ladders = Stage.objects.filter(
        competition__in=entered, format=Stage.Format.LADDER, public_state=Stage.State.RUNNING
    ).select_related("competition")
    return [
        CompetitionName(ladder.competition.slug, ladder.competition.name)
        for ladder in ladders
        if not _past_deadline(ladder)
    ]


def _past_deadline(stage: Stage, at: datetime | None = None, entrant: Entrant | None = None) -> bool:
    deadline = own_deadline(stage, entrant=entrant.pk if entrant else None)
    return deadline is not None and deadline <= (at or arrival.time())


def _is_open(competition_access: CompetitionAccess, stage: Stage, entrant: Entrant | None = None) -> bool:
    """For that entrant, or else for the viewer."""
    if cutoffs := cutoffs_of(stage):
        own = cutoffs.of_entrant(entrant.pk) if entrant else cutoffs.of_person(competition_access.viewer.user_id)
        if own <= arrival.time():
            return False
        if own > cutoffs.deadline and stage.has_set_matches:
            return True
    state = competition_access.state(stage)
    if state == Stage.State.STARTING and stage.started_at and arrival.time() < stage.started_at:
        return True
    return state == Stage.State.PENDING or (stage.takes_new_versions and state != Stage.State.FINISHED)


def _own_entry(
    competition_access: CompetitionAccess, stages: list[Stage], own: OwnBot, entrant: Entrant | None
) -> OwnEntry:
    if entrant is None:
        return OwnEntry(own, entered=False, eligible=True, disqualified=False, pins=[])
    entered = entrant.withdrawn_at is None
    pins = [pin for stage in stages if (pin := _pin(competition_access, stage, entrant)).status == "playing" or entered]
    return OwnEntry(own, entered, entrant.eligible, entrant.disqualified_by_id is not None, pins)


def _pin(competition_access: CompetitionAccess, stage: Stage, entrant: Entrant) -> Pin:
    entry = (
        competition_access.entries(stage)
        .filter(entrant=entrant)
        .select_related("version")
        .order_by("active", "pk")
        .last()
    )
    if entry and entry.version:
        is_open = not stage.takes_new_versions and _is_open(competition_access, stage, entrant)
        return Pin(stage.name, "playing", entry.version.number, entry.version.source, can_be_replaced=is_open)
    if _is_open(competition_access, stage, entrant):
        return Pin(stage.name, "open", must_qualify=bool(stage.take))
    if competition_access.state(stage) in (Stage.State.RUNNING, Stage.State.FINISHED):
        return _left_out(stage, entrant)
    if not _past_deadline(stage):
        return Pin(stage.name, "starting")
    version = pinning.version_for(stage, entrant)
    if version is None:
        return _left_out(stage, entrant)
    status = "building" if version.state in Version.PENDING else "pinned"
    return Pin(stage.name, status, version.number, version.source, must_qualify=bool(stage.take))


def _left_out(stage: Stage, entrant: Entrant) -> Pin:
    return Pin(stage.name, "late" if pinning.came_too_late(stage, entrant) else "out")
