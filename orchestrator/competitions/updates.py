"""The ruling that moves stages to other terms: a repaired game, another runtime, or changed options or limits.

Its record holds each field that it changed, with the value before and after, so that it can be undone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from games.interface import Game, Scoring
from games.matches.options import as_text
from orchestrator import catalogue
from orchestrator.access import Viewer
from orchestrator.bots import creation
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.matches import terms
from orchestrator.models import Competition, Match, Ruling, Stage, Terms
from workers.contract import GameRef

from . import rulings
from .embargo import BEGUN

DIGEST_SHOWN = 12


@dataclass(frozen=True)
class Move:
    stage: Stage
    before: Terms
    after: Terms


@dataclass
class Update:
    """All that a ruling would change. Nothing is stored yet."""

    competition: Competition
    fields: dict[str, Any] = field(default_factory=dict)
    """The competition's new values."""
    stage_options: dict[Stage, dict[str, Any]] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """Options that were set, and that the game no longer takes."""

    def sentences(self) -> list[str]:
        said = [f"{move.stage.name}: {', '.join(differences(move.before, move.after))}." for move in self.moves]
        if copy := self.fields.get("game_bundle"):
            said.append(f"Stages yet to start get copy {copy[:DIGEST_SHOWN]} of the game.")
        if self.dropped:
            said.append(f"The game no longer takes {', '.join(self.dropped)}, so that is no longer set.")
        if not said and (self.fields.keys() & {"options", "limits"} or self.stage_options):
            said.append("Stages yet to start get other options or limits.")
        return said

    def failed(self) -> list[int]:
        failed = Match.objects.filter(stage__in=[move.stage for move in self.moves], state=Match.State.FAILED)
        return list(failed.values_list("pk", flat=True))


def differences(before: Terms, after: Terms) -> list[str]:
    """Each such as "size from 8 to 10"."""
    whole = [
        ("the game", before.bundle[:DIGEST_SHOWN] or before.version, after.bundle[:DIGEST_SHOWN] or after.version),
        ("the runtime", before.runtime, after.runtime),
    ]
    said = [f"{name} from {old or 'none'} to {new or 'none'}" for name, old, new in whole if old != new]
    said += changed_values(before.options, after.options, "none")
    return [*said, *changed_values(before.limits, after.limits, "the default")] or ["what it needs of a worker"]


def changed_values(before: Mapping[str, Any], after: Mapping[str, Any], unset: str) -> list[str]:
    return [
        f"{key} from {as_text(before.get(key))[:80] or unset} to {as_text(after.get(key))[:80] or unset}"
        for key in sorted({*before, *after})
        if before.get(key) != after.get(key)
    ]


def to_current(
    competition: Competition,
    number: int | None = None,
    options: Mapping[str, Any] | None = None,
    keep_game: bool = False,
) -> Update:
    """To the site's copy of the game and the competition's settings. `options` replace the stage's own."""
    if options is not None and number is None:
        raise Invalid("Name the stage whose options these are.")
    copy = "" if keep_game else catalogue.copy_in_force(competition.game)
    own = {} if options is None or number is None else {number: options}
    return planned(competition, number, {"game_bundle": copy} if copy else {}, own, keep_game)


def planned(
    competition: Competition,
    number: int | None,
    fields: Mapping[str, Any],
    own_options: Mapping[int, Mapping[str, Any]],
    keep_game: bool = False,
) -> Update:
    """Of one stage, or else of those being played. `fields` are the competition's, and `own_options` are by stage."""
    if competition.imported:
        raise Invalid(f"{competition.name} was played elsewhere, so it has no game to update.")
    wanted = {name: getattr(competition, name) for name in ("game_bundle", "options", "limits")} | dict(fields)
    ref = catalogue.game_ref(competition.game, wanted["game_bundle"])
    game = catalogue.game_at(ref)
    update = Update(competition)
    if not keep_game:
        wanted["options"] = _kept(update, game, wanted["options"])
    update.fields = {name: value for name, value in wanted.items() if value != getattr(competition, name)}
    chosen = _chosen(competition, number)
    for stage in competition.stages.select_related("terms"):
        if stage not in chosen and stage.state in BEGUN:
            continue
        before = terms.of_stage(stage) if stage in chosen else None
        stage_ref = GameRef.model_validate(before.game) if before and keep_game else ref
        rules = catalogue.game_at(stage_ref)
        inherited = terms.still_valid(rules, wanted["options"])
        if stage.number in own_options:
            own = terms.checked(rules, own_options[stage.number], inherited)
        else:
            own = _kept(update, rules, stage.options)
        if own != stage.options:
            update.stage_options[stage] = own
        if before:
            _check_seats(stage, rules)
            after = terms.drafted(stage_ref, inherited | own, wanted["limits"])
            if after.key != before.key:
                update.moves.append(Move(stage, before, after))
    return update


def of_limits(competition: Competition, limits: Mapping[str, Any]) -> Update:
    """Stages that are being played take these, and keep the rest of their terms."""
    update = Update(competition, {"limits": dict(limits)})
    for stage in [] if competition.imported else _chosen(competition, None):
        before = terms.of_stage(stage)
        update.moves.append(Move(stage, before, terms.with_limits(before, limits)))
    return update


def _chosen(competition: Competition, number: int | None) -> list[Stage]:
    named = rulings.stages_named(competition, number)
    if number is None:
        return [stage for stage in named if stage.state == Stage.State.RUNNING]
    if named[0].state not in BEGUN:
        raise Invalid(f"{named[0].name} has not begun, so it has pinned nothing. Change its settings instead.")
    return named


def _kept(update: Update, game: Game, options: Mapping[str, Any]) -> dict[str, Any]:
    kept = terms.still_valid(game, options)
    lost = (f"{name} = {as_text(value)[:80]}" for name, value in options.items() if name not in kept)
    update.dropped = list(dict.fromkeys([*update.dropped, *lost]))
    return kept


def _check_seats(stage: Stage, game: Game) -> None:
    try:
        catalogue.check_seats(game, stage.seats)
    except Invalid as error:
        raise Invalid(f"{stage.name} cannot move to this copy of the game. {error}") from None
    if stage.has_sides != (game.scoring_for(stage.seats) is Scoring.TEAMS):
        raise Invalid(f"{stage.name} cannot move to this copy of the game, which scores its matches in another way.")


def make(actor: Viewer, update: Update, reason: str) -> Ruling:
    """Call under the competition's lock, and apply the ruling afterwards: it gives failed matches a fresh start."""
    summary = " ".join(["Updated the terms.", *update.sentences()])
    if failed := update.failed():
        summary += f" Reran {rulings.counted(len(failed))} that had failed."
    ruling = rulings.record(actor, update.competition, "update", summary, reason, failed=failed, **store(update))
    if failed:
        Ruling.objects.filter(pk=ruling.pk).update(applied=False)
    return ruling


def store(update: Update) -> dict[str, Any]:
    """Returns the details that its ruling must keep."""
    competition = update.competition
    for stage in terms.unpinned_stages():
        if stage.competition_id == competition.pk:
            terms.of_stage(stage)  # Before what it would be pinned to changes.
    by_stage: dict[str, dict[str, list[Any]]] = {}
    for stage, options in update.stage_options.items():
        by_stage.setdefault(str(stage.pk), {})["options"] = [stage.options, options]
    for move in update.moves:
        by_stage.setdefault(str(move.stage.pk), {})["terms_id"] = [move.before.pk, terms.stored(move.after).pk]
    own = {name: [getattr(competition, name), value] for name, value in update.fields.items()}
    _set(competition, own, by_stage, forwards=True)
    return {"changes": own, "stage_changes": by_stage}


def undo(ruling: Ruling) -> None:
    _set(ruling.competition, ruling.details["changes"], ruling.details["stage_changes"], forwards=False)


def _set(competition: Competition, own: Mapping[str, Any], by_stage: Mapping[str, Any], forwards: bool) -> None:
    competition.refresh_from_db()
    _set_fields(competition, own, forwards)
    for stage in competition.stages.filter(pk__in=by_stage):
        _set_fields(stage, by_stage[str(stage.pk)], forwards)
    if "game_bundle" in own:
        _follow_with_house_bots(competition)
    notify.competition_changed(competition.slug)


def _set_fields(row: Competition | Stage, changes: Mapping[str, Any], forwards: bool) -> None:
    """An undo leaves alone a setting that has been changed again since."""
    for name, (before, after) in changes.items():
        if forwards or getattr(row, name) == after:
            setattr(row, name, after if forwards else before)
            row.save(update_fields=[name])


def _follow_with_house_bots(competition: Competition) -> None:
    shipped = catalogue.game_in(competition).house_bots
    for entrant in competition.entrants.filter(bot__in=creation.house_bots(shipped)).select_related("bot"):
        creation.house_version(competition.game, entrant.bot.shipped_name, competition)
        creation.bar_other_copies(entrant)
