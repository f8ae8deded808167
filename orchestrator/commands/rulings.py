"""Rerunning and voiding matches, disqualifying bots, and undoing each of these or a withdrawal.

The record is written first and the matches follow in short transactions, so even a ruling that was cut off half way
can be undone.
"""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from orchestrator.access import Viewer, one
from orchestrator.competitions import ownership, pinning, rulings, stages
from orchestrator.competitions.rulings import Action, MatchFilter
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections
from orchestrator.models import Attempt, Competition, Entrant, Match, Ruling, Stage

BATCH = 500


def rule_on_matches(actor: Viewer, slug: str, action: Action, wanted: MatchFilter, reason: str) -> str:
    """Returns the ruling's id."""
    competition = rulings.open_competition(actor, slug)
    reason = rulings.clean_reason(reason)
    rows = sorted(rulings.matching(competition, action, wanted).values_list("pk", "accepted", "stage"))
    if not rows:
        raise Invalid(f"No match fits, so there is nothing to {action}.")
    which = f"{rulings.counted(len(rows))} {rulings.describe(competition, wanted)}"
    if action == "rerun":
        attempts = [attempt for _, attempt, _ in rows if attempt]
        ruling = rulings.record(actor, competition, "rerun", f"Reran {which}.", reason, attempts=attempts)
    else:
        dropped = rulings.map_named(competition, wanted.map).pk if wanted.is_whole_map else None
        already = rulings.fitting(competition, wanted).filter(state=Match.State.VOID).values_list("pk", flat=True)
        details = {"dropped_map": dropped, "stage": wanted.stage, "already_void": list(already)}
        ruling = rulings.record(actor, competition, "void", f"Voided {which}.", reason, **details)
    for first in range(0, len(rows), BATCH):
        batch = Match.objects.filter(pk__in=[pk for pk, _, _ in rows[first : first + BATCH]])
        if action == "rerun":
            corrections.rerun(batch)
        else:
            corrections.void(batch, ruling)
    _replan(competition, {stage for _, _, stage in rows})
    return ruling.public_id


def disqualify(actor: Viewer, slug: str, handle: str, reason: str) -> str:
    """Drop a bot's results in every stage, and skip its future games. Returns the ruling's id."""
    competition = rulings.open_competition(actor, slug)
    reason = rulings.clean_reason(reason)
    with transaction.atomic():
        lock_competition(competition.pk)
        entrant = rulings.entrant_named(competition, handle)
        if entrant.disqualified_by_id:
            raise Invalid(f"{entrant.bot.name} is already disqualified.")
        ruling = rulings.record(actor, competition, "disqualify", f"Disqualified {entrant.bot.name}.", reason)
        Entrant.objects.filter(pk=entrant.pk).update(disqualified_by=ruling)
        notify.competition_changed(slug)
    corrections.void(rulings.matches_of(entrant), ruling)
    _replan(competition, set(entrant.entries.values_list("stage", flat=True)))
    return ruling.public_id


def undo_ruling(actor: Viewer, slug: str, ruling_id: str, reason: str = "") -> None:
    competition = rulings.open_competition(actor, slug)
    ruling = one(competition.rulings.all(), public_id=ruling_id)
    reason = rulings.clean_reason(reason, required=False)
    if ruling.undone_at:
        raise Invalid("That ruling has already been undone.")
    if not rulings.can_be_undone(ruling):
        raise Invalid("There is no undo for that.")
    touched = {"rerun": _reinstate, "withdrawal": _enter_again}.get(ruling.kind, _restore)(ruling)
    with transaction.atomic():
        standing = Ruling.objects.filter(pk=ruling.pk, undone_at=None)
        if standing.update(undone_at=timezone.now(), undone_by=actor.user_id):
            rulings.record(actor, competition, "undo", f"Undid: {ruling.summary}", reason)
    _replan(competition, touched)


def _reinstate(ruling: Ruling) -> set[int]:
    """Returns the stages that it touched, as `_restore` does."""
    attempts = ruling.details["attempts"]
    touched = set()
    for first in range(0, len(attempts), BATCH):
        batch = Attempt.objects.filter(pk__in=attempts[first : first + BATCH])
        corrections.reinstate(batch)
        touched |= set(batch.values_list("match__stage", flat=True))
    return touched


@transaction.atomic
def _enter_again(ruling: Ruling) -> set[int]:
    """As of when it had entered, so that it is still in time for a deadline that has passed since."""
    competition = ruling.competition
    lock_competition(competition.pk)
    entrant = competition.entrants.get(pk=ruling.details["entrant"])
    if entrant.eligible:
        ownership.check_room(competition, entrant.bot)
    entered_at = min(entrant.entered_at, datetime.fromisoformat(ruling.details["entered_at"]))
    Entrant.objects.filter(pk=entrant.pk).update(withdrawn_at=None, entered_at=entered_at)
    notify.competition_changed(competition.slug)
    notify.bot_changed(entrant.bot.public_id)
    return set()


def _restore(ruling: Ruling) -> set[int]:
    entrants = ruling.competition.entrants
    with transaction.atomic():
        lock_competition(ruling.competition_id)
        cleared = entrants.filter(disqualified_by=ruling)
        touched = {*cleared.values_list("entries__stage", flat=True), *ruling.voided.values_list("stage", flat=True)}
        if cleared.update(disqualified_by=None):
            notify.competition_changed(ruling.competition.slug)
        _hand_over(ruling)
    corrections.restore(ruling.voided.all())
    return touched


def _hand_over(ruling: Ruling) -> None:
    """A match that something else would have voided meanwhile stays void, now on that account."""
    competition = ruling.competition
    voided = ruling.voided
    for entrant in competition.entrants.exclude(disqualified_by=None):
        voided.filter(seats__entry__entrant=entrant).update(voided_by=entrant.disqualified_by_id)
    for other in competition.rulings.filter(kind="void", undone_at=None, pk__gt=ruling.pk):
        covered = other.details["already_void"]
        for first in range(0, len(covered), BATCH):
            voided.filter(pk__in=covered[first : first + BATCH]).update(voided_by=other)
    for ladder in competition.stages.filter(format=Stage.Format.LADDER):
        if (closing := pinning.closing_of(ladder)) and closing <= timezone.now():
            voided.filter(stage=ladder, finished_at=None).update(voided_by=None)


def _replan(competition: Competition, touched: set[int]) -> None:
    """A finished stage may have more to play: the matches themselves, or what now follows from them in a bracket."""
    for stage in competition.stages.filter(state=Stage.State.FINISHED):
        if stage.pk in touched:
            stages.reopen(stage)
