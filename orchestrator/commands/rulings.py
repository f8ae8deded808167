"""Rerunning and voiding matches, disqualifying bots, updating terms, and undoing each of these or a withdrawal.

Each command changes only the record, in one transaction. `enforcement` then makes the matches follow it.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from orchestrator.access import Viewer, one
from orchestrator.competitions import enforcement, ownership, rulings, updates
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.competitions.rulings import Action, MatchFilter
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Competition, Entrant, Match, Ruling


def rule_on_matches(actor: Viewer, slug: str, action: Action, wanted: MatchFilter, reason: str) -> str:
    """Returns the ruling's id."""
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        reason = rulings.clean_reason(reason)
        results = dict(rulings.matching(competition, action, wanted).values_list("pk", "accepted"))
        if not results:
            raise Invalid(f"No match fits, so there is nothing to {action}.")
        which = f"{rulings.counted(len(results))} {rulings.describe(competition, wanted)}"
        if action == "rerun":
            details: dict[str, Any] = {
                "attempts": [attempt for attempt in results.values() if attempt],
                "failed": [match for match, attempt in results.items() if not attempt],
                "last_attempt": enforcement.last_attempt(),
            }
            ruling = rulings.record(actor, competition, "rerun", f"Reran {which}.", reason, **details)
        else:
            details = _void_details(competition, wanted, list(results))
            ruling = rulings.record(actor, competition, "void", f"Voided {which}.", reason, **details)
    enforcement.apply(ruling)
    return ruling.public_id


def _void_details(competition: Competition, wanted: MatchFilter, voided: list[int]) -> dict[str, Any]:
    already_void = rulings.fitting(competition, wanted).filter(state=Match.State.VOID)
    return {
        "dropped_map": rulings.map_named(competition, wanted.map).pk if wanted.is_whole_map else None,
        "stage": wanted.stage,
        "voided": voided,
        "already_void": list(already_void.values_list("pk", flat=True)),
    }


def disqualify(actor: Viewer, slug: str, handle: str, reason: str) -> str:
    """Drop a bot's results in every stage, and skip its future games. Returns the ruling's id."""
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        reason = rulings.clean_reason(reason)
        entrant = rulings.entrant_named(competition, handle)
        if entrant.disqualified_by_id:
            raise Invalid(f"{entrant.bot.name} is already disqualified.")
        summary = f"Disqualified {entrant.bot.name}."
        ruling = rulings.record(actor, competition, "disqualify", summary, reason, entrant=entrant.pk)
        Entrant.objects.filter(pk=entrant.pk).update(disqualified_by=ruling)
        notify.competition_changed(slug)
    enforcement.apply(ruling)
    return ruling.public_id


def update_terms(
    actor: Viewer,
    slug: str,
    reason: str,
    *,
    stage: int | None = None,
    options: Mapping[str, Any] | None = None,
    keep_game: bool = False,
) -> str:
    """Move a stage, or else those being played, to the game, options and limits as they are now.

    `options` replace those that the stage sets for itself. Failed matches are played again. Returns the ruling's id.
    """
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        reason = rulings.clean_reason(reason)
        update = updates.to_current(competition, stage, options, keep_game)
        if not update.sentences():
            raise Invalid("The game, its options and the limits are as they were pinned. There is nothing to update.")
        ruling = updates.make(actor, update, reason)
    enforcement.apply(ruling)
    return ruling.public_id


def undo_ruling(actor: Viewer, slug: str, ruling_id: str, reason: str = "") -> None:
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        ruling = one(competition.rulings.all(), public_id=ruling_id)
        reason = rulings.clean_reason(reason, required=False)
        rulings.check_can_be_undone(ruling)
        if ruling.kind == "withdrawal":
            _enter_again(ruling)
        elif ruling.kind == "disqualify":
            _clear(ruling)
        elif ruling.kind in rulings.ON_TERMS:
            updates.undo(ruling)
        ruling.undone_at = timezone.now()
        ruling.undone_by_id = actor.user_id
        ruling.applied = False
        ruling.save()
        rulings.record(actor, competition, "undo", f"Undid: {ruling.summary}", reason)
    enforcement.apply(ruling)


def _clear(disqualification: Ruling) -> None:
    for entrant in disqualification.competition.entrants.filter(disqualified_by=disqualification):
        disqualification.details["entrant"] = entrant.pk  # Release 0.1.0 did not record it.
        Entrant.objects.filter(pk=entrant.pk).update(disqualified_by=None)
    notify.competition_changed(disqualification.competition.slug)


def _enter_again(ruling: Ruling) -> None:
    """As of when it had entered, so that it is still in time for a deadline that has passed since."""
    competition = ruling.competition
    entrant = competition.entrants.get(pk=ruling.details["entrant"])
    if entrant.eligible:
        ownership.check_room(competition, entrant.bot)
    entered_at = min(entrant.entered_at, datetime.fromisoformat(ruling.details["entered_at"]))
    Entrant.objects.filter(pk=entrant.pk).update(withdrawn_at=None, entered_at=entered_at)
    competition.removals.filter(user__in=ownership.owners_of(entrant.bot)).delete()
    notify.competition_changed(competition.slug)
    notify.bot_changed(entrant.bot.public_id)
