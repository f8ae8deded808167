"""A match's way to a worker and back. Only this module and `corrections` change its state.

    blocked → ready → running → done         running → ready   lease lost, or the host failed
    done → ready   rerun                     running → failed  third host failure
    any  → void    ruling                    void → done, or blocked   the ruling is undone

Each change is a conditional UPDATE, or is made under the competition's lock, so that any number of sites and
coordinators can race. A result, its learning files and its tallies commit together.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import transaction
from django.db.models import Exists, OuterRef

from games.registry import ability_for
from orchestrator.infra import bulk, prepared, storage
from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.models import Attempt, Lease, Match, Seat, Stage, Terms, Worker
from orchestrator.models.identifiers import new_public_id
from workers.contract import MatchOrder, MatchReport, SeatReport, features_needed, runtime_needs
from workers.contract.parcels import Content

from . import claims, leases, people, suspensions, terms
from .corrections import void
from .leases import StaleAttempt
from .ledger import accept, locked, notify_of
from .orders import files_named, match_order

State = Match.State


# Towards a worker


def unblock_stage(stage: Stage) -> None:
    """A match waits only for its own entries' snapshots, not for the whole of the round before."""
    blocked = Match.objects.filter(stage=stage, state=State.BLOCKED)
    if stage.learning:
        behind = Seat.objects.filter(match=OuterRef("pk"), entry__learned_through__lt=OuterRef("round__number") - 1)
        blocked = blocked.exclude(Exists(behind.filter(entry__is_reference=False)))
    if ids := list(blocked.values_list("pk", flat=True)[:5000]):
        unblocked = Match.objects.filter(pk__in=ids, state=State.BLOCKED)
        # A rerun or an undone void comes back this way, and must not bring a retired bot with it.
        void(unblocked.filter(seats__bot__retired_at__isnull=False), ruling=None)
        unblocked.update(state=State.READY)


def unblock_casual(guard: Guard = UNGUARDED) -> None:
    """Trial, practice and test matches wait for their bots to be built."""
    blocked = Match.objects.filter(stage=None, state=State.BLOCKED).prefetch_related("seats__version")
    guard.each("Preparing match", blocked, _unblock)


def _unblock(match: Match) -> None:
    versions = [seat.version for seat in match.seats.all() if seat.version]
    still = Match.objects.filter(pk=match.pk, state=State.BLOCKED)
    if all(version.program for version in versions):
        pinned = terms.of_match(match)
        needs = terms.seating_needs(pinned, map(terms.bot_needs, versions))
        still.update(state=State.READY, terms=pinned, needs=claims.with_features(needs, terms.needs_of(pinned)))
    elif any(version.state == version.State.FAILED and not version.program for version in versions):
        still.update(state=State.FAILED)
        notify_of(match)


def claim(worker: Worker, match_id: str) -> MatchOrder | None:
    """None if there is nothing for this worker: a duplicate message, work taken back, or work for another."""
    match = _ready_match(match_id)
    if match is None:
        return None
    is_paused = match.competition and match.competition.paused
    if is_paused or (match.kind == Match.Kind.PERSON and not people.has_room()):
        prepared.update(Match, {"id": match.pk, "state": State.READY}, offered_at=None)
        return None
    try:
        pinned = terms.of_match(match)
        order = match_order(match, attempt_id=new_public_id())
    except DatabaseFailure:
        raise
    except Exception as error:
        _fail_unordered(worker, match, error)
        return None
    runtimes = [name for seat in order.seats for name in seat.program.needed_runtimes]
    features = features_needed(order) | runtime_needs(runtimes)
    features |= terms.needs_of(pinned)
    # Offers read a stage's terms for themselves, since those can change. They learn of any other feature here.
    if unforeseen := features - terms.needs_of(pinned) if match.stage else features:
        # A bot may have been built again, with another runtime, since the match was planned.
        kept = ",".join(need for need in match.needs.split(",") if not need.startswith("runtime:"))
        if (needs := claims.with_features(kept, unforeseen)) != match.needs:
            Match.objects.filter(pk=match.pk).update(needs=needs)
    if claims.turned_away(worker, match, match.needs, features):
        return None
    return order if _begin(worker, match, order.attempt, files_named(order), pinned) else None


def _begin(worker: Worker, match: Match, attempt_id: str, files: list[str], pinned: Terms | None = None) -> bool:
    with transaction.atomic():
        if not prepared.update(Match, {"id": match.pk, "state": State.READY}, state=State.RUNNING, offered_at=None):
            return False
        attempt = Attempt(public_id=attempt_id, match=match, worker=worker, lease_until=leases.lease_end(), files=files)
        attempt.terms = pinned
        if pinned and not pinned.bundle:
            attempt.game_version = leases.storable(worker.abilities.get(ability_for(match.game), ""))[:200]
        bulk.insert(Attempt, [attempt])
        notify_of(match)
    return True


def _fail_unordered(worker: Worker, match: Match, error: Exception) -> None:
    """Left ready, a match whose order cannot be written would hold its place in the window for ever."""
    attempt_id = new_public_id()
    if _begin(worker, match, attempt_id, files=[]):
        reason = f"The site could not prepare this match. {type(error).__name__}: {error}"
        retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts=True, blames_worker=False)


def _ready_match(match_id: str) -> Match | None:
    only = (
        *("kind", "needs", "failed_on"),
        *("game", "seed", "limits", "bot", "test", "stage__learning", "round__number", "round__released"),
        *("competition__slug", "competition__paused", "competition__use_aliases"),
        *("map__name", "map__text"),
        *("terms__game", "terms__options", "terms__limits", "terms__needs"),
        *("stage__terms__game", "stage__terms__options", "stage__terms__limits", "stage__terms__needs"),
    )
    found = prepared.select(Match, {"public_id": match_id, "state": State.READY}, only)
    return found[0] if found else None


# Back from a worker


def report(worker: Worker, attempt_id: str, result: MatchReport, files: Mapping[str, Content]) -> None:
    """Accept a result. A repeat changes nothing, a stale attempt is refused, and a malformed one is a ValueError."""
    attempt = _attempt(worker, attempt_id)
    if attempt.state == Lease.State.REPORTED:
        return
    if attempt.state != Lease.State.RUNNING:
        raise StaleAttempt
    match = attempt.match
    seats = _seats(match.pk)
    if len(result.seats) != len(seats) or any(seat.rank > len(seats) for seat in result.seats):
        raise ValueError(f"The report does not rank the match's {len(seats)} seats.")
    written = (digest for seat in result.seats for digest in seat.writes.values())
    if not {result.replay, *filter(None, [result.record]), *written} <= set(files):
        raise ValueError("The report names a file that it does not hold.")

    # Files first: a crash between the two leaves a file that nothing names, never a result without its files.
    storage.save_replay(attempt_id, files[result.replay])
    if result.record:
        storage.save(storage.record_name(attempt_id), files[result.record])
    logs = [storage.SeatLog(s.log, s.log_marks, s.turn_ms, s.exit_status, s.drawings) for s in result.seats]
    storage.save_logs(attempt_id, logs)
    attempt.result = {
        "turns": result.turns,
        "ending": leases.storable(result.ending),
        "seats": [_seat_result(seat, files) for seat in result.seats],
    }
    with locked(match) as ledger:
        kept = {"result": attempt.result, "isolation": result.isolation, "has_replay": True, "has_logs": True}
        if leases.end(attempt, Lease.State.REPORTED, has_record=result.record is not None, **kept):
            accept(match, seats, attempt, ledger)
        elif _attempt(worker, attempt_id).state == Lease.State.REPORTED:
            return
        else:
            raise StaleAttempt
    suspensions.record_success(worker, match)


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    """The worker could not play the match. No bot is blamed."""
    retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def expire_leases(guard: Guard = UNGUARDED) -> None:
    for attempt in leases.overdue(Attempt).select_related("match__competition", "match__round"):
        take_back = partial(retry, attempt, Lease.State.LOST, *leases.loss_of(attempt))
        guard.run("Taking back match", take_back, attempt.match)


def retry(attempt: Attempt, state: Lease.State, reason: str, counts: bool, blames_worker: bool = True) -> None:
    """End an attempt that gave no result. Its match is played again, unless that was its last chance."""
    match = attempt.match
    with locked(match):
        if leases.end(attempt, state, error=leases.storable(reason)[:4000]):
            give_up, fields = leases.count_failure(match, state, counts, attempt.worker_id if blames_worker else None)
            Match.objects.filter(pk=match.pk).update(state=State.FAILED if give_up else State.READY, **fields)
            notify_of(match)


def _attempt(worker: Worker, attempt_id: str) -> Attempt:
    only = (
        *("state", "worker", "match__failed_on", "match__state", "match__stage", "match__map", "match__bot"),
        *("match__competition__slug", "match__round__number", "match__round__released"),
    )
    found = prepared.select(Attempt, {"public_id": attempt_id, "worker": worker.pk}, only)
    if not found:
        raise StaleAttempt
    return found[0]


def _seats(match: int) -> list[Seat]:
    seats = prepared.select(Seat, {"match": match}, ("position", "entry"))
    return sorted(seats, key=lambda seat: seat.position)


def _seat_result(seat: SeatReport, files: Mapping[str, Content]) -> dict[str, Any]:
    return {
        "rank": seat.rank,
        "score": seat.score,
        "side": seat.side,
        "fault": seat.fault or "",
        "detail": leases.storable(seat.detail),
        "mean_ms": sum(seat.turn_ms) / max(len(seat.turn_ms), 1),
        "max_ms": max(seat.turn_ms, default=0),
        "rounds_first": seat.rounds_first,
        "rounds_played": seat.rounds_played,
        "places": seat.places,
        "writes": {path: [storage.save_blob(files[key]), len(files[key])] for path, key in seat.writes.items()},
        "write_problem": leases.storable(seat.write_problem),
    }
