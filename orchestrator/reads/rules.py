"""The rules of a competition, taken from the settings that are really in force."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from games.interface import Game
from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.catalogue import address_in
from orchestrator.competitions import references
from orchestrator.competitions.cutoffs import deadline_holder
from orchestrator.competitions.embargo import BEGUN
from orchestrator.competitions.qualifying import CUT_RULE
from orchestrator.competitions.solo_scores import SOLO_ORDER
from orchestrator.competitions.stage_maps import maps_due
from orchestrator.competitions.standings import GAUNTLET_ORDER
from orchestrator.formats.bracket import SERIES_RULE
from orchestrator.formats.ladder import LADDER_RULE
from orchestrator.models import Stage
from orchestrator.reads.games import known_game
from orchestrator.reads.standings import SHARE_ORDER
from orchestrator.reads.terms import TermsShown, in_force
from orchestrator.stats.ranking import TIE_BREAK
from orchestrator.stats.swiss import SWISS_ORDER
from workers.contract import Limits

SMALL_PRINT: dict[str, str] = {
    Stage.Format.LADDER: LADDER_RULE,
    Stage.Format.SWISS: SWISS_ORDER,
    Stage.Format.GAUNTLET: GAUNTLET_ORDER,
    Stage.Format.SOLO: SOLO_ORDER,
}


@dataclass(frozen=True)
class StageRules:
    name: str
    format: str
    format_name: str
    small_print: str
    """How its format ranks bots and settles ties."""
    cut_rule: str
    rounds: int | None
    maps: int
    seats: int
    best_of: int
    take: int | None
    one_per_owner: bool
    eligible_only: bool
    learning: bool
    hidden: bool
    deadline: datetime | None
    starts_at: datetime | None
    ends_at: datetime | None
    has_sides: bool = False
    terms: TermsShown | None = None
    """What it has pinned, or else would pin now."""
    is_pinned: bool = False
    own_limits: dict[str, Any] = field(default_factory=dict)
    """Those that it pinned, where they differ from the competition's."""
    has_clock: bool = False
    """The game's own clock takes the place of the time for a turn."""
    against: list[str] = field(default_factory=list)
    """The names of a gauntlet's references."""
    continuous: bool = False
    secret_maps: bool = False
    late_days: int = 0
    late_penalty: float = 0


@dataclass(frozen=True)
class Rules:
    description: str
    """The organiser's Markdown."""
    organisers: list[str]
    registration: str
    bots_per_owner: int | None
    use_aliases: bool
    cannot_win: list[str]
    stages: list[StageRules]
    limits: Limits
    """With the game's own turn time and turn limit filled in."""
    game_installed: bool
    any_language: bool
    game_address: str = ""
    """Of the copy of the game that the latest stage to begin plays by."""

    @property
    def unclocked(self) -> list[str]:
        """The stages in which the time for a turn applies."""
        return [stage.name for stage in self.stages if not stage.has_clock]


def rules(viewer: Viewer, slug: str) -> Rules:
    competition_access = access.access_to(viewer, slug)
    competition = competition_access.competition
    rows = list(competition.stages.select_related("terms"))
    begun = [stage for stage in rows if competition_access.state(stage) in BEGUN]
    in_stages = {stage: in_force(stage, stage in begun) for stage in rows}
    latest = in_stages[begun[-1]] if begun else None
    address = latest.address if latest else address_in(competition)
    game = known_game(address)
    described = latest or next(iter(in_stages.values()), None)
    limits = _limits(game, competition.limits, described.options if described else competition.options)
    guests = competition.entrants.filter(eligible=False, withdrawn_at=None, reference_only=False).order_by("bot__name")
    return Rules(
        description=competition.description,
        organisers=list(competition.organisers.order_by("username").values_list("username", flat=True)),
        registration=competition.registration,
        bots_per_owner=competition.bots_per_owner,
        use_aliases=competition.use_aliases,
        cannot_win=list(guests.values_list("bot__name", flat=True)),
        stages=[
            _stage(stage, game, _maps(competition_access, stage), in_stages[stage], stage in begun, limits)
            for stage in rows
        ],
        limits=limits,
        game_address=address,
        game_installed=game is not None,
        any_language=bool(game and game.any_language and not game.engine),
    )


def _maps(competition_access: access.CompetitionAccess, stage: Stage) -> int:
    """How many it started with, or would."""
    if competition_access.state(stage) in BEGUN:
        return len(stage.map_ids)
    return maps_due(stage).count()


def _stage(
    stage: Stage, game: Game | None, maps: int, terms: TermsShown | None, has_begun: bool, limits: Limits
) -> StageRules:
    holder = deadline_holder(stage)
    return StageRules(
        name=stage.name,
        format=stage.format,
        format_name=Stage.Format(stage.format).label,
        small_print=_small_print(stage, game),
        cut_rule=CUT_RULE,
        rounds=stage.rounds,
        maps=maps,
        seats=stage.seats,
        has_sides=stage.has_sides,
        best_of=stage.best_of,
        take=stage.take,
        one_per_owner=stage.one_per_owner,
        eligible_only=stage.eligible_only,
        learning=stage.learning,
        hidden=stage.hidden,
        deadline=holder.deadline if holder else None,
        starts_at=stage.starts_at,
        ends_at=stage.ends_at,
        terms=terms,
        is_pinned=has_begun and terms is not None,
        own_limits=_own_limits(terms, limits) if terms and has_begun else {},
        has_clock=bool(game and game.has_clock and terms and game.has_clock(terms.options)),
        against=[entrant.bot.name for entrant in references.entrants(stage)],
        continuous=stage.continuous,
        secret_maps=stage.secret_maps.exists(),
        late_days=holder.late_days if holder else 0,
        late_penalty=holder.late_penalty if holder else 0,
    )


def _limits(game: Game | None, chosen: dict[str, Any], options: dict[str, Any]) -> Limits:
    """The game's own fill the gaps, and an option that sets the number of turns overrules both."""
    values = {"turn_seconds": game.turn_seconds, "max_turns": game.max_turns} if game else {}
    values |= chosen
    if game and game.turn_limit and (turns := game.turn_limit(options)):
        values["max_turns"] = turns
    return Limits.model_validate(values)


def _own_limits(terms: TermsShown, shown: Limits) -> dict[str, Any]:
    pinned = _limits(known_game(terms.address), terms.limits, terms.options)
    return {name: value for name, value in pinned if value != getattr(shown, name)}


def _small_print(stage: Stage, game: Game | None) -> str:
    if stage.format in SMALL_PRINT:
        return SMALL_PRINT[stage.format]
    if stage.format != Stage.Format.ROUND_ROBIN:
        return SERIES_RULE
    return SHARE_ORDER if stage.seats > 2 and game and game.ranked_by_share else TIE_BREAK
