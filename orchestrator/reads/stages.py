"""A competition's stages as its organisers see them: settings, what each waits for, and who is pinned."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, Sum
from django.utils import timezone

from games.matches.seat_counts import counts_in_words
from orchestrator.access import Viewer, competition_to_organise, one, own_bots
from orchestrator.catalogue import address_in
from orchestrator.competitions import late_entries, pinning, qualifying, references, stages, workload
from orchestrator.competitions.cutoffs import cutoffs_of, expects_latecomers
from orchestrator.competitions.embargo import BEGUN, rounds_of
from orchestrator.competitions.roster import archived_roster
from orchestrator.competitions.stage_settings import StageSettings, stored_settings
from orchestrator.formats.gauntlet import matches_a_round
from orchestrator.models import Bot, Entrant, Match, Stage, Version
from orchestrator.models.competitions import retirement_in
from orchestrator.reads.bots import build_obstacle
from orchestrator.reads.games import known_game
from orchestrator.reads.long_lists import LongList


@dataclass(frozen=True)
class StageOverview:
    number: int
    settings: StageSettings
    format_name: str
    state: str
    deadline: datetime | None
    """The one in force, which may be another stage's."""
    closes_at: datetime | None
    rounds: int | None
    played: int
    failed: int
    hidden_rounds: int
    obstacle: str
    """Why it cannot start now."""
    is_next: bool
    """Every stage before it has finished."""
    can_change_rounds: bool
    secret_maps: int = 0
    warning: str = ""
    """That it is too large to finish."""
    rounds_due: int | None = None
    """`rounds`, or for a stage that has not begun, as many as its maps now come to."""
    matches_due: int | None = None
    """Of a round robin that has not started, with today's entrants."""
    references: Sequence[str] = ()
    """The names of a gauntlet's."""
    late_until: datetime | None = None
    """When the last extension or late window ends, if that is after the deadline and still to come."""

    @property
    def matches_each(self) -> int:
        """How many each bot plays in a gauntlet or a solo stage, and otherwise 0."""
        if not self.settings.has_set_matches:
            return 0
        return (self.rounds_due or 0) * matches_a_round(len(self.settings.against), self.settings.seats or 1)

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def has_times(self) -> bool:
        starts = self.state == Stage.State.PENDING and (self.settings.starts_at or self.settings.follows_on)
        return bool(self.deadline or self.closes_at or starts)

    @property
    def begun(self) -> bool:
        return self.state in BEGUN


@dataclass(frozen=True)
class Pin:
    name: str
    hue: int
    bot_id: str
    version: int | None
    sha256: str
    received_at: datetime | None
    problem: str
    """Why it has no working entry, or is not playing."""
    obstacle: str = ""
    """Why no worker can build it, if none can."""


@dataclass(frozen=True)
class Seats:
    least: int
    most: int
    usual: int
    counts: str = ""
    """Those that a stage may have, in words."""
    alone: bool = False
    """A bot can play the game by itself."""


def overviews(viewer: Viewer, slug: str) -> list[StageOverview]:
    rows = list(competition_to_organise(viewer, slug).stages.all())
    return [_overview(stage, rows) for stage in rows]


def overview(viewer: Viewer, slug: str, number: int) -> StageOverview:
    rows = competition_to_organise(viewer, slug).stages.all()
    return _overview(one(rows, number=number), list(rows))


def seats(viewer: Viewer, slug: str) -> Seats:
    game = known_game(address_in(competition_to_organise(viewer, slug)))
    if game is None:
        return Seats(2, 2, 2)
    counts = counts_in_words([count for count in game.allowed_seats if count >= game.fewest_seats])
    return Seats(
        game.fewest_seats, game.max_seats, max(game.usual_seats, game.fewest_seats), counts, game.min_seats == 1
    )


def possible_references(viewer: Viewer, slug: str) -> list[tuple[str, str]]:
    """Each as `against` names it, and in words: house bots, guests, and the viewer's own bots."""
    competition = competition_to_organise(viewer, slug)
    game = known_game(address_in(competition))
    found = {references.HOUSE + name: f"{name} (house)" for name in (game.house_bots if game else ())}
    own = own_bots(viewer).filter(game=competition.game, retired_at=None)
    named = {name for stage in competition.stages.all() for name in stage.against}
    not_contestants = Q(eligible=False) | Q(bot__kind=Bot.Kind.LISTED) | Q(bot__in=own) | Q(handle__in=named)
    entrants = competition.entrants.filter(not_contestants).exclude(bot__kind=Bot.Kind.HOUSE)
    found |= dict(entrants.order_by("bot__name").values_list("handle", "bot__name"))
    not_entered = own.exclude(entrants__competition=competition).order_by("name")
    found |= {name: f"{name} (yours)" for name in not_entered.values_list("name", flat=True)}
    return list(found.items())


def pins(viewer: Viewer, slug: str, number: int) -> list[Pin]:
    """The version that each bot plays, or would if the stage began now. Those with a problem come first."""
    return list(searched_pins(viewer, slug, number, ""))


def searched_pins(viewer: Viewer, slug: str, number: int, search: str) -> Sequence[Pin]:
    """Those of `pins` with `search` in their name. Rows are made when they are asked for."""
    competition = competition_to_organise(viewer, slug)
    stage = one(competition.stages.all(), number=number)
    choosers = pinning.choosers(stage, None if stage.takes_new_versions else stage.started_at)
    late = {pick.entrant.pk: pick.version_id for pick in late_entries.awaited(stage)}
    if stage.state in BEGUN:
        playing = stage.entries.filter(active=True).order_by()
        chosen = dict(playing.values_list("entrant", "version"))
        others = choosers.exclude(pk__in=playing.exclude(version=None).values("entrant"))
        working = {key for key, version in others.values_list("pk", "chosen") if version}
    else:
        chosen = {key: version for key, version in choosers.values_list("pk", "chosen") if version}
        working = set(chosen)
        if not competition.stages.filter(number__lt=number).exclude(state=Stage.State.FINISHED).exists():
            field = qualifying.field(stage, pinning.picks_of(choosers), preview=True)
            chosen = {pick.entrant.pk: pick.version_id for pick in field}
        chosen |= {pick.entrant.pk: pick.version_id for pick in references.picks(stage)}
    chosen |= late
    deadline = pinning.deadline_of(stage)

    def rows(keys: Sequence[int]) -> list[Pin]:
        entrants = competition.entrants.select_related("bot").in_bulk(keys)
        versions = Version.objects.defer("log").in_bulk([pk for key in keys if (pk := chosen.get(key))])
        archived = archived_roster(competition)
        found = []
        for entrant in (entrants[key] for key in keys):
            bot = entrant.bot
            if version := versions.get(chosen.get(entrant.pk)):
                problem = "Still being built" if version.state in Version.PENDING else _absence(entrant)
                problem = problem or ("Late, and yet to play" if entrant.pk in late else "")
                upload = (version.number, version.source, version.received_at)
                found.append(Pin(bot.name, bot.hue, bot.public_id, *upload, problem, build_obstacle(version)))
            else:
                credit = archived.credits.get(entrant.pk) if archived else None
                why = _why_out(entrant, deadline, credit.has_version if credit else bot.current_id is not None)
                found.append(Pin(bot.name, bot.hue, bot.public_id, None, "", None, why))
        return found

    building = set(Version.objects.filter(state__in=Version.PENDING).values_list("pk", flat=True))
    named = competition.entrants.filter(bot__name__icontains=search) if search else competition.entrants.all()
    status = ("withdrawn_at", "reference_only", "disqualified_by", "bot__retired_at")
    troubled = []
    sound = []
    for key, withdrawn, is_reference, ruling, retired in named.order_by("bot__name", "pk").values_list("pk", *status):
        if not chosen.get(key):
            if key not in working and not (withdrawn or is_reference):
                troubled.append(key)
        elif chosen[key] in building or key in late or ruling or retirement_in(competition, retired):
            troubled.append(key)
        else:
            sound.append(key)
    return LongList(troubled + sound, rows)


def _absence(entrant: Entrant) -> str:
    if entrant.disqualified_by_id:
        return "Disqualified"
    return "Retired" if entrant.retired_at else ""


def _why_out(entrant: Entrant, deadline: datetime | None, has_version: bool) -> str:
    if absence := _absence(entrant):
        return absence
    if deadline and deadline < min(entrant.entered_at, timezone.now()):
        return "Entered after the deadline"
    return "No working version in time" if has_version else "No working version"


def _overview(stage: Stage, all_stages: list[Stage]) -> StageOverview:
    is_next = all(other.state == Stage.State.FINISHED for other in all_stages if other.number < stage.number)
    is_last = all(other.state == Stage.State.PENDING for other in all_stages if other.number > stage.number)
    settings = StageSettings.model_construct(**stored_settings(stage))
    begun = stage.state in BEGUN
    rounds = rounds_of(stage) if begun and stage.has_set_length else stage.rounds
    return StageOverview(
        number=stage.number,
        settings=settings,
        format_name=Stage.Format(stage.format).label,
        state=stage.state,
        deadline=pinning.deadline_of(stage),
        closes_at=pinning.closing_of(stage) if stage.is_ladder else None,
        rounds=rounds,
        played=stage.round_set.aggregate(played=Sum("done", default=0))["played"],
        failed=stage.matches.filter(state=Match.State.FAILED).count(),
        hidden_rounds=stage.round_set.awaiting_release().count(),
        obstacle=stages.obstacle(stage) if stage.state == Stage.State.PENDING and is_next else "",
        is_next=is_next,
        can_change_rounds=begun and is_last and not settings.is_bracket and not stage.competition.imported,
        secret_maps=stage.secret_maps.count(),
        warning=workload.warning(stage),
        rounds_due=rounds if begun else workload.rounds_due(stage),
        matches_due=workload.matches_due(stage),
        references=[entrant.bot.name for entrant in references.entrants(stage)],
        late_until=_late_until(stage),
    )


def _late_until(stage: Stage) -> datetime | None:
    cutoffs = cutoffs_of(stage)
    is_open = stage.state != Stage.State.FINISHED or expects_latecomers(stage)
    return cutoffs.last if cutoffs and is_open and cutoffs.last > max(cutoffs.deadline, timezone.now()) else None
