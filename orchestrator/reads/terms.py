"""The game, options and limits that a stage or an attempt plays by, and the options that can be set."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from games.errors import InputError
from games.interface import Game, Option
from games.matches.options import as_text
from orchestrator import access, catalogue
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.bots import opponents
from orchestrator.competitions import updates
from orchestrator.competitions.embargo import BEGUN
from orchestrator.matches import terms
from orchestrator.models import Stage, Terms


@dataclass(frozen=True)
class OptionValue:
    name: str
    value: Any
    description: str
    is_default: bool

    @property
    def text(self) -> str:
        return as_text(self.value)


@dataclass(frozen=True)
class TermsShown:
    address: str
    """Names this copy of the game in the addresses of its page and its viewer."""
    bundle: str
    """The digest of a game that is a folder."""
    version: str
    """Of a packaged game."""
    runtime: str
    values: list[OptionValue]
    limits: dict[str, Any]
    """Those that differ from the defaults."""

    @property
    def options(self) -> dict[str, Any]:
        return {each.name: each.value for each in self.values}


@dataclass(frozen=True)
class Settable:
    """What a form for options is made from."""

    declared: Sequence[Option] = ()
    own: Mapping[str, Any] = field(default_factory=dict)
    inherited: Mapping[str, Any] = field(default_factory=dict)
    """What holds where `own` says nothing, if not the option's default."""
    source: str = ""
    """The competition that `inherited` comes from."""


@dataclass(frozen=True)
class Outdated:
    stage: int
    name: str
    differences: list[str]


def shown(pinned: Terms, version: str = "") -> TermsShown:
    """For other reads. `version` is that of the worker which played by them."""
    address = catalogue.game_address(pinned.game["slug"], pinned.bundle)
    game = catalogue.known_game(address)
    declared = {option.name: option for option in game.options} if game else {}
    names = [name for name in dict.fromkeys([*declared, *pinned.options]) if name in pinned.options]
    values = [_value(name, pinned.options[name], declared.get(name)) for name in names]
    return TermsShown(address, pinned.bundle, version or pinned.version, pinned.runtime, values, pinned.limits)


def _value(name: str, value: Any, option: Option | None) -> OptionValue:
    return OptionValue(name, value, option.description if option else "", bool(option and option.default == value))


def seat_names(address: str) -> dict[int, str]:
    """By position, in a game that names its seats."""
    game = catalogue.known_game(address)
    return dict(enumerate(game.seat_names)) if game else {}


def in_force(stage: Stage, has_begun: bool) -> TermsShown | None:
    """For other reads: what it pinned, or else would pin now. None if its game is not here, or is played elsewhere."""
    competition = stage.competition
    if has_begun and stage.terms:
        return shown(stage.terms)
    if not competition.imported:
        with suppress(InputError, FileNotFoundError):
            ref = catalogue.game_ref(competition.game, competition.game_bundle)
            options = terms.still_valid(catalogue.game_at(ref), competition.options | stage.options)
            return shown(terms.drafted(ref, options, competition.limits))
    return None


def of_stage(viewer: Viewer, slug: str, number: int) -> TermsShown | None:
    stage = one(competition_to_organise(viewer, slug).stages.all(), number=number)
    return in_force(stage, stage.state in BEGUN)


def is_outdated(stage: Stage) -> bool:
    return bool(_differences(stage))


def outdated(viewer: Viewer, slug: str) -> list[Outdated]:
    """Stages being played that an update would change, and the next to start if the site has a newer copy for it."""
    competition = competition_to_organise(viewer, slug)
    running = competition.stages.filter(state=Stage.State.RUNNING).select_related("terms")
    found = [Outdated(stage.number, stage.name, changes) for stage in running if (changes := _differences(stage))]
    own = competition.game_bundle and catalogue.copy_in_force(competition.game, competition.game_bundle)
    upcoming = competition.stages.filter(state=Stage.State.PENDING).first()
    if own and upcoming and not found and own != (newest := catalogue.copy_in_force(competition.game)):
        change = f"the game from {own[: updates.DIGEST_SHOWN]} to {newest[: updates.DIGEST_SHOWN]}"
        return [Outdated(upcoming.number, upcoming.name, [change])]
    return found


def _differences(stage: Stage) -> list[str]:
    """A newer Ringside alone is none: workers play a packaged game as they have it."""
    if stage.terms is None:
        return []
    with suppress(InputError, FileNotFoundError, ValueError):
        for move in updates.to_current(stage.competition, stage.number).moves:
            move.after.version = move.before.version
            if any(getattr(move.before, name) != getattr(move.after, name) for name in ("game", "options", "limits")):
                return updates.differences(move.before, move.after)
    return []


def for_competition(viewer: Viewer, slug: str) -> Settable:
    competition = competition_to_organise(viewer, slug)
    game = catalogue.known_game(catalogue.address_in(competition))
    return Settable(game.options, competition.options) if game and not competition.imported else Settable()


def for_stage(viewer: Viewer, slug: str, number: int | None = None) -> Settable:
    """Of a new stage, without a number. One that has begun is offered those of the site's copy of the game."""
    competition = competition_to_organise(viewer, slug)
    stage = one(competition.stages.all(), number=number) if number else None
    begun = stage and stage.state in BEGUN
    game = catalogue.known_game(competition.game if begun else catalogue.address_in(competition))
    if game is None or competition.imported:
        return Settable()
    return _settable(game, stage.options if stage else {}, competition.options, competition.name)


def for_practice(viewer: Viewer, bot_id: str) -> Settable:
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    if competition := opponents.rehearsed(viewer, bot):
        is_visible = access.visible_competitions(viewer).filter(pk=competition.pk).exists()
        source = competition.name if is_visible else ""
        return _settable(catalogue.game_in(competition), {}, competition.options, source)
    return Settable(catalogue.game_named(bot.game).options)


def _settable(game: Game, own: Mapping[str, Any], inherited: Mapping[str, Any], source: str) -> Settable:
    return Settable(game.options, own, terms.still_valid(game, inherited), source)
