"""The terms that matches are played by: a copy of a game with its runtime, its options, and the limits.

A stage pins them when it starts, and any other match when it is made. Every attempt records them.
"""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import orjson

from games.errors import InputError
from games.interface import Game
from games.matches.options import checked_options, with_defaults
from games.matches.parameters import Parameters
from games.registry import ability_for
from orchestrator import catalogue
from orchestrator.errors import Invalid
from orchestrator.models import Competition, Match, Stage, Terms, Version
from workers.contract import GameRef, Limits, Program, digest_of, features_needed, runtime_needs

OPTIONS_FEATURE = "feature:game-options"
PARAMETERS_FEATURE = "feature:bot-parameters"


# Options


def checked(game: Game, given: Mapping[str, Any], inherited: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The given options, typed and under their declared names, if they fit with the rest. Raises Invalid."""
    try:
        own = checked_options(game.options, given, game.title)
        game.checked_options({**(inherited or {}), **own})
    except InputError as error:
        raise Invalid(str(error)) from None
    return own


def still_valid(game: Game, options: Mapping[str, Any]) -> dict[str, Any]:
    """Of options that were set for another copy of the game, those that this one takes."""
    kept: dict[str, Any] = {}
    for name, value in options.items():
        with suppress(InputError):
            kept |= checked_options(game.options, {name: value}, game.title)
    return kept


# Making terms


def drafted(ref: GameRef, options: Mapping[str, Any], limits: Mapping[str, Any]) -> Terms:
    """Not yet stored. Raises InputError if the game is unknown, or an option does not fit it."""
    game = catalogue.game_at(ref)
    version = "" if ref.bundle else catalogue.package_version(ref.slug)
    return _draft(ref, version, with_defaults(game.options, checked(game, options)), limits)


def with_limits(terms: Terms, limits: Mapping[str, Any]) -> Terms:
    """Not yet stored."""
    return _draft(GameRef.model_validate(terms.game), terms.version, terms.options, limits)


def _draft(ref: GameRef, version: str, options: Mapping[str, Any], limits: Mapping[str, Any]) -> Terms:
    read = Limits.model_validate(limits)
    needs = catalogue.ref_needs(ref) | features_needed(read)
    if options:
        needs.add(OPTIONS_FEATURE)
    fields = {
        "game": ref.model_dump(mode="json", exclude_defaults=True),
        "version": version,
        "options": dict(options),
        "limits": read.model_dump(exclude_defaults=True),
        "needs": ",".join(sorted(needs)),
    }
    return Terms(key=digest_of(orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)), **fields)


def stored(draft: Terms) -> Terms:
    if found := Terms.objects.filter(key=draft.key).first():
        return found
    draft.save()
    return draft


def due_for(stage: Stage) -> Terms:
    """What it would pin now; not yet stored. Raises InputError."""
    competition = stage.competition
    ref = catalogue.game_ref(competition.game, competition.game_bundle)
    return drafted(ref, competition.options | stage.options, competition.limits)


def for_casual(
    game: str, competition: Competition | None, limits: Mapping[str, Any], chosen: Mapping[str, Any] | None = None
) -> Terms:
    """Of a trial, practice or test match: the competition's copy of the game and its options, under any chosen."""
    ref = catalogue.game_ref(game, competition.game_bundle if competition else "")
    rules = catalogue.game_at(ref)
    inherited = still_valid(rules, competition.options if competition else {})
    return stored(drafted(ref, inherited | checked(rules, chosen or {}, inherited), limits))


def renewed(terms: Terms) -> Terms:
    """For a casual match that waits for a runtime which an upgrade has replaced."""
    ref = catalogue.game_ref(terms.game["slug"], terms.bundle)
    return stored(drafted(ref, still_valid(catalogue.game_at(ref), terms.options), terms.limits))


# Reading them


def of_stage(stage: Stage) -> Terms:
    """Of one that has begun. If it began under release 0.1.0, it is pinned now, to what it would have played by."""
    if stage.terms is None:
        fresh = Stage.objects.select_related("competition").get(pk=stage.pk)
        Stage.objects.filter(pk=stage.pk, terms=None).update(terms=stored(due_for(fresh)))
        stage.refresh_from_db(fields=["terms"])
    assert stage.terms
    return stage.terms


def of_match(match: Match) -> Terms:
    """What its next attempt is played by."""
    if match.stage:
        return of_stage(match.stage)
    return match.terms or for_casual(match.game, None, match.limits or {})


def unpinned_stages() -> list[Stage]:
    """Those that began under release 0.1.0, and whose games are still here."""
    begun = Stage.objects.filter(state__in=[Stage.State.RUNNING, Stage.State.FINISHED], terms=None)
    stages = begun.filter(competition__imported=False).select_related("competition")
    return [stage for stage in stages if catalogue.known_game(stage.competition.game)]


def game_of(terms: Terms) -> Game:
    return catalogue.game_at(GameRef.model_validate(terms.game))


def game_of_stage(stage: Stage) -> Game:
    """Its pinned copy, or else its competition's."""
    return game_of(stage.terms) if stage.terms else catalogue.game_in(stage.competition)


def limits_of_stage(stage: Stage) -> Limits:
    return Limits.model_validate(stage.terms.limits if stage.terms else stage.competition.limits)


# What workers need


def needs_of(terms: Terms) -> set[str]:
    return set(terms.needs.split(",")) - {""}


def bot_needs(version: Version) -> set[str]:
    needs = {f"language:{version.language}", *runtime_needs(version.runtimes)}
    # One that cannot be read fails its matches when they are claimed, with the reason.
    with suppress(ValueError):
        needs |= features_needed(Program.model_validate(version.program))
    if version.parameters:
        needs.add(PARAMETERS_FEATURE)
    return needs


def seating_needs(terms: Terms, bots: Iterable[Set[str]]) -> str:
    """What a stage's match stores. The terms' own needs are left out, since a ruling can change them."""
    game = set() if terms.bundle else {ability_for(terms.game["slug"])}
    return ",".join(sorted(game.union(*bots)))


def parameters_of(version: Version) -> Parameters:
    return Parameters.model_validate(version.parameters) if version.parameters else Parameters()
