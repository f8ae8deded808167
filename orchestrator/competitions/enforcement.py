"""Makes matches agree with the rulings in force.

What counts is a function of the facts, and never of the order in which rulings were made or undone:

- A rerun strikes every result that its matches had when it was made. A match's result is its first that is not struck.
- A match is void while a void covers it, or while one of its bots is disqualified.
- A bracket counts only the games that it has a place for (`superseding`).

So making a ruling and undoing it are the same job: change the record, then `apply` it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Prefetch, QuerySet
from django.utils import timezone

from orchestrator.infra.bulk import batches
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections
from orchestrator.models import Attempt, Match, Ruling, Stage

from . import pinning, stages, superseding
from .rulings import ON_MATCHES

BATCH = 100


@dataclass(frozen=True)
class InForce:
    """What a competition's voids and reruns say. Both are by match."""

    rulings: list[int]
    voided_by: dict[int, int]
    struck_through: dict[int, int]
    """The last attempt whose result does not count."""


def unapplied() -> list[Ruling]:
    return list(Ruling.objects.filter(applied=False).select_related("competition").order_by("pk"))


def apply(ruling: Ruling) -> None:
    """Bring its matches into line with it, or with its undo. Safe to repeat, and to cut off."""
    ruling.refresh_from_db()
    if ruling.undone_at is None:
        for batch in batches(ruling.details.get("failed", []), BATCH):
            corrections.rerun(Match.objects.filter(pk__in=batch, state=Match.State.FAILED))
    by_stage = _matches_by_stage(ruling)
    for stage in Stage.objects.filter(pk__in=by_stage).select_related("competition"):
        _settle(stage, by_stage[stage.pk])
        # It may have more to play: the matches themselves, or what follows from them in a bracket.
        stages.reopen(stage)
    Ruling.objects.filter(pk=ruling.pk, undone_at=ruling.undone_at).update(applied=True)


def repair(stage: Stage) -> None:
    """Settle every match that a ruling has ever touched."""
    ruled: set[int] = set()
    for ruling in stage.competition.rulings.filter(kind__in=ON_MATCHES):
        ruled |= _matches_by_stage(ruling).get(stage.pk, set())
    _settle(stage, ruled)


def _matches_by_stage(ruling: Ruling) -> dict[int, set[int]]:
    found: dict[int, set[int]] = defaultdict(set)
    named = [*_covered(ruling), *_rerun_matches(ruling), *ruling.details.get("failed", [])]
    groups: list[QuerySet[Match]] = [Match.objects.filter(pk__in=batch) for batch in batches(named, BATCH)]
    groups.append(ruling.voided.all())
    for entrant in ruling.competition.entrants.filter(disqualified_by=ruling):
        groups.append(Match.objects.filter(seats__entry__entrant=entrant))
    for matches in groups:
        for stage, match in matches.values_list("stage", "pk"):
            found[stage].add(match)
    # A bot's standing changes a bracket, or lets a round robin go on, even where it has no match.
    if ruling.kind == "disqualify":
        entered = Stage.objects.filter(entries__entrant=ruling.details.get("entrant", 0))
        for stage in entered.values_list("pk", flat=True):
            found.setdefault(stage, set())
    return found


def _covered(ruling: Ruling) -> list[int]:
    """The matches that a void names. One made by release 0.1.0 lacks `voided`: they name it in `voided_by` instead."""
    return [*ruling.details.get("voided", []), *ruling.details.get("already_void", [])]


def _rerun_matches(ruling: Ruling) -> Iterator[int]:
    for batch in batches(ruling.details.get("attempts", []), BATCH):
        yield from Attempt.objects.filter(pk__in=batch).values_list("match", flat=True)


def last_attempt(before: datetime | None = None) -> int:
    attempts = Attempt.objects.filter(started_at__lte=before) if before else Attempt.objects.all()
    return attempts.aggregate(last=Max("pk", default=0))["last"]


def _in_force(competition_id: int, known: InForce | None) -> InForce:
    """`known` is used again if no ruling has come or gone since."""
    standing = Ruling.objects.filter(competition=competition_id, kind__in=ON_MATCHES, undone_at=None).order_by("pk")
    keys = list(standing.values_list("pk", flat=True))
    if known and known.rulings == keys:
        return known
    voided_by: dict[int, int] = {}
    struck_through: dict[int, int] = {}
    for ruling in standing:
        for match in _covered(ruling):
            voided_by.setdefault(match, ruling.pk)
        if ruling.kind == "rerun":
            # Release 0.1.0 kept only the time.
            last = ruling.details.get("last_attempt") or last_attempt(before=ruling.made_at)
            struck_through |= dict.fromkeys(_rerun_matches(ruling), last)
    return InForce(keys, voided_by, struck_through)


def _settle(stage: Stage, match_ids: Iterable[int]) -> None:
    """In short transactions. A bracket changes in one, so that nobody sees a game count beside its replacement."""
    in_force = None
    with transaction.atomic() if stage.is_bracket else nullcontext():
        for batch in batches(sorted(match_ids), BATCH):
            with transaction.atomic():
                lock_competition(stage.competition_id)
                in_force = _in_force(stage.competition_id, in_force)
                _settle_batch(stage, batch, in_force)
        superseding.reconcile(stage)


def _settle_batch(stage: Stage, batch: Sequence[int], in_force: InForce) -> None:
    reported = Attempt.objects.filter(state=Attempt.State.REPORTED).only("match", "ended_at").order_by("pk")
    matches = Match.objects.filter(pk__in=batch).prefetch_related(Prefetch("attempts", reported))
    disqualified = dict(
        Match.objects.filter(pk__in=batch, seats__entry__entrant__disqualified_by__isnull=False).values_list(
            "pk", "seats__entry__entrant__disqualified_by"
        )
    )
    closing = _past_closing(stage)
    to_void: dict[int | None, list[int]] = defaultdict(list)
    to_strike = []
    to_accept = []
    to_restore = []
    for match in matches:
        attempts = list(match.attempts.all())
        result = next((one.pk for one in attempts if one.pk > in_force.struck_through.get(match.pk, 0)), None)
        ruling = _voiding_ruling(match, in_force, disqualified)
        if result != match.accepted_id:
            if result:
                to_accept.append(result)
            else:
                to_strike.append(match.pk)
        # Skipped because a bot retired or its ladder closed. Only getting a result back changes that.
        if _is_skipped(match) and (result is None or match.accepted_id):
            continue
        if ruling or match.superseded or (closing and _is_late(stage, closing, attempts)):
            if match.state != Match.State.VOID or match.voided_by_id != ruling:
                to_void[ruling].append(match.pk)
        elif match.state == Match.State.VOID:
            to_restore.append(match.pk)

    for ruling, keys in to_void.items():
        corrections.void(Match.objects.filter(pk__in=keys), None)
        Match.objects.filter(pk__in=keys).update(voided_by=ruling)
    corrections.rerun(Match.objects.filter(pk__in=to_strike))
    corrections.reinstate(Attempt.objects.filter(pk__in=to_accept))
    corrections.restore(Match.objects.filter(pk__in=to_restore))


def _is_skipped(match: Match) -> bool:
    return match.state == Match.State.VOID and not match.voided_by_id and not match.superseded


def _voiding_ruling(match: Match, in_force: InForce, disqualified: dict[int, int]) -> int | None:
    if match.voided_by_id in in_force.rulings:
        return match.voided_by_id
    return in_force.voided_by.get(match.pk) or disqualified.get(match.pk)


def _past_closing(stage: Stage) -> datetime | None:
    closing = pinning.closing_of(stage) if stage.is_ladder else None
    return closing if closing and closing <= timezone.now() else None


def _is_late(ladder: Stage, closing: datetime, attempts: Sequence[Attempt]) -> bool:
    """It had no result when the ladder closed. One that was played after the ladder had finished does count."""
    if not attempts:
        return True
    ended = attempts[0].ended_at or closing
    return ended > closing and (ladder.finished_at is None or ended <= ladder.finished_at)
