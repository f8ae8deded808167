"""What a ruling does to matches: rerun, void, and the undo of each. competitions/enforcement.py chooses the matches.

Each works in short transactions, and returns the ids of the matches that it changed.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet

from orchestrator.infra import bulk
from orchestrator.infra.locks import lock_rows
from orchestrator.models import Attempt, Lease, Match, Ruling, Seat

from . import leases
from .ledger import Ledger, accept, locked, update_match

State = Match.State

NO_RESULT: dict[str, Any] = {
    "rank": None,
    "score": None,
    "side": None,
    "fault": "",
    "detail": "",
    "mean_ms": 0,
    "max_ms": 0,
    "rounds_first": 0,
    "rounds_played": 0,
    "places": [],
    "writes": {},
    "write_problem": "",
}


FRESH: dict[str, Any] = {"offered_at": None, "host_failures": 0, "lost_leases": 0}


def rerun(matches: QuerySet[Match]) -> list[int]:
    """Take back results, or give failed matches a fresh start. A rerun reads the snapshot that the first run read."""

    def change(match: Match, seats: list[Seat], ledger: Ledger) -> None:
        ledger.leave(match, seats)
        state = State.VOID if match.state == State.VOID else State.BLOCKED
        update_match(match, ledger, state=state, accepted=None, turns=None, ending="", finished_at=None, **FRESH)
        Seat.objects.filter(match=match).update(**NO_RESULT)
        ledger.enter(match, seats)

    return _rule(matches.filter(Q(state__in=[State.DONE, State.FAILED]) | Q(accepted__isnull=False)), change)


def reinstate(attempts: QuerySet[Attempt]) -> list[int]:
    """Undo a rerun: make these reported attempts their matches' results again. One that is void stays void, and has
    this result when it is restored."""
    by_match = {attempt.match_id: attempt for attempt in attempts.filter(state=Lease.State.REPORTED)}

    def change(match: Match, seats: list[Seat], ledger: Ledger) -> None:
        ledger.leave(match, seats)
        accept(match, seats, by_match[match.pk], ledger, State.VOID if match.state == State.VOID else State.DONE)

    matches = Match.objects.filter(pk__in=attempts.filter(state=Lease.State.REPORTED).values("match"))
    return _rule(matches, change)


def void(matches: QuerySet[Match], ruling: Ruling | None) -> list[int]:
    """Stop matches from counting or from being played. Their results stay on record."""

    def change(match: Match, seats: list[Seat], ledger: Ledger) -> None:
        ledger.leave(match, seats)
        update_match(match, ledger, state=State.VOID, voided_by=ruling, offered_at=None)
        ledger.enter(match, seats)

    return _rule(matches.exclude(state=State.VOID), change)


def restore(matches: QuerySet[Match]) -> list[int]:
    """Undo `void`: a result counts again, and a match that has none will be played."""

    def change(match: Match, seats: list[Seat], ledger: Ledger) -> None:
        ledger.leave(match, seats)
        update_match(match, ledger, state=State.DONE if match.finished_at else State.BLOCKED, voided_by=None, **FRESH)
        ledger.enter(match, seats)

    return _rule(matches.filter(state=State.VOID), change)


def _rule(matches: QuerySet[Match], change: Callable[[Match, list[Seat], Ledger], None]) -> list[int]:
    changed = []
    for stage_id in set(matches.order_by().values_list("stage", flat=True).distinct()):
        ids = matches.filter(stage=stage_id).order_by("pk").values_list("pk", flat=True).distinct()
        for batch in bulk.batches(list(ids), 100):
            with locked(Match.objects.get(pk=batch[0])) as ledger:
                # Held against claims, which do not take the competition's lock, then read again.
                lock_rows(Match.objects.filter(pk__in=batch))
                still = Match.objects.filter(pk__in=list(matches.filter(pk__in=batch).values_list("pk", flat=True)))
                for match in still.select_related("competition", "round").prefetch_related("seats").order_by("pk"):
                    if match.state == State.RUNNING:
                        for attempt in match.attempts.filter(state=Lease.State.RUNNING):
                            leases.end(attempt, Lease.State.CANCELLED)
                    change(match, list(match.seats.all()), ledger)
                    changed.append(match.pk)
    return changed
