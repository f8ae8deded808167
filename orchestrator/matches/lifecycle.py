"""A match's way to a worker and back. Only this module and `corrections` change its state.

    blocked → ready → running → done         running → ready   lease lost, or the host failed
    done → ready   rerun                     running → failed  third host failure
    any  → void    ruling                    void → done, or blocked   the ruling is undone

Each change is a conditional UPDATE, or is made under the competition's lock, so that any number of sites and
coordinators can race. A result, its learning files and its tallies commit together.

Matches are claimed and reported in batches, and a single match is a batch of one. Each has its own attempt.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from games.registry import ability_for
from orchestrator.infra import bulk, prepared, storage
from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.models import Attempt, Lease, Match, Seat, Stage, Terms, Worker
from orchestrator.models.identifiers import new_public_id
from workers.contract import MatchOrder, MatchReport, SeatReport, features_needed, runtime_needs
from workers.contract.batches import Result
from workers.contract.parcels import Content

from . import claims, leases, people, suspensions, terms
from .corrections import void
from .leases import StaleAttempt
from .ledger import accept, locked, notify_of
from .orders import Seating, files_named, match_order, seatings_of, seats_of

State = Match.State


@dataclass(frozen=True)
class _Claim:
    match: Match
    attempt_id: str
    order: MatchOrder | None = None
    pinned: Terms | None = None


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
    return next(iter(claim_batch(worker, [match_id])), None)


def claim_batch(worker: Worker, match_ids: Sequence[str]) -> list[MatchOrder]:
    """Leaves out what is not for this worker: a duplicate message, work taken back, or work for another."""
    matches = _ready_matches(match_ids)
    if not matches:
        return []
    seatings = seatings_of([match.pk for match in matches])
    wanted = [found for match in matches if (found := _prepare(worker, match, seatings[match.pk]))]
    return [won.order for won in _begin(worker, wanted) if won.order]


def _prepare(worker: Worker, match: Match, seating: Seating) -> _Claim | None:
    is_paused = match.competition and match.competition.paused
    if is_paused or (match.kind == Match.Kind.PERSON and not people.has_room()):
        prepared.update(Match, {"id": match.pk, "state": State.READY}, offered_at=None)
        return None
    try:
        pinned = terms.of_match(match)
        order = match_order(match, new_public_id(), seating)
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
    return _Claim(match, order.attempt, order, pinned)


def _begin(worker: Worker, wanted: Sequence[_Claim]) -> list[_Claim]:
    """Returns those whose matches were still ready."""
    if not wanted:
        return []
    with transaction.atomic():
        # A row that is locked is being claimed or ruled on. Waiting for it while holding others could deadlock.
        rows = Match.objects.filter(pk__in=[one.match.pk for one in wanted])
        states = dict(rows.select_for_update(no_key=True, skip_locked=True).values_list("pk", "state"))
        won = [one for one in wanted if states.get(one.match.pk) == State.READY]
        prepared.update(Match, {"id": [one.match.pk for one in won]}, state=State.RUNNING, offered_at=None)
        pattern = Attempt(worker=worker, lease_until=leases.lease_end())
        bulk.insert(Attempt, [_attempt_at(one, pattern, worker, is_queued=one is not won[0]) for one in won])
        for match in {(one.match.round_id, one.match.bot_id): one.match for one in won}.values():
            notify_of(match)
    return won


def _attempt_at(won: _Claim, pattern: Attempt, worker: Worker, is_queued: bool) -> Attempt:
    is_packaged = won.pinned and not won.pinned.bundle
    version = worker.abilities.get(ability_for(won.match.game), "") if is_packaged else ""
    return bulk.like(
        pattern,
        public_id=won.attempt_id,
        match_id=won.match.pk,
        files=files_named(won.order) if won.order else [],
        terms_id=won.pinned.pk if won.pinned else None,
        game_version=leases.storable(version)[:200],
        is_queued=is_queued,
    )


def _fail_unordered(worker: Worker, match: Match, error: Exception) -> None:
    """Left ready, a match whose order cannot be written would hold its place in the window for ever."""
    attempt_id = new_public_id()
    if _begin(worker, [_Claim(match, attempt_id)]):
        reason = f"The site could not prepare this match. {type(error).__name__}: {error}"
        retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts=True, blames_worker=False)


def _ready_matches(match_ids: Sequence[str]) -> list[Match]:
    only = (
        *("kind", "state", "needs", "failed_on"),
        *("game", "seed", "limits", "bot", "test", "stage__learning", "round__number", "round__released"),
        *("competition__slug", "competition__paused", "competition__use_aliases"),
        *("map__name", "map__text"),
        *("terms__game", "terms__options", "terms__limits", "terms__needs"),
        *("stage__terms__game", "stage__terms__options", "stage__terms__limits", "stage__terms__needs"),
    )
    # Given the state too, SQLite would go through every ready match.
    found = prepared.select(Match, {"public_id": list(match_ids)}, only)
    return sorted((match for match in found if match.state == State.READY), key=lambda match: match.pk)


# Back from a worker


def renew(worker: Worker, attempt_id: str) -> None:
    leases.renew(Attempt, worker, attempt_id, is_queued=False)


def report(worker: Worker, attempt_id: str, result: MatchReport, files: Mapping[str, Content]) -> None:
    """Accept a result. A repeat changes nothing, a stale attempt is refused, and a malformed one is a ValueError."""
    for refusal in report_batch(worker, [Result.model_construct(attempt=attempt_id, report=result)], files).values():
        raise refusal


def report_batch(
    worker: Worker, results: Sequence[Result], files: Mapping[str, Content]
) -> dict[str, StaleAttempt | ValueError]:
    """Accept what can be, in one transaction a stage. Returns why each of the others was refused, by its attempt."""
    by_attempt = {result.attempt: result for result in results}
    found = _attempts(worker, list(by_attempt))
    running = [attempt for attempt in found if attempt.state == Lease.State.RUNNING]
    seats = seats_of([attempt.match_id for attempt in running], ("match", "position", "entry"))
    malformed = {}
    together: dict[tuple[int | None, int | None], dict[Attempt, dict[str, Any]]] = defaultdict(dict)
    for attempt in running:
        result = by_attempt[attempt.public_id]
        match = attempt.match
        if flaw := _flaw(result.report, len(seats[match.pk]), files):
            malformed[attempt.public_id] = ValueError(flaw)
        else:
            together[match.stage_id, None if match.stage_id else match.pk][attempt] = _store(attempt, result, files)
    for stored in together.values():
        _accept(worker, stored, seats)
    reported = {attempt.public_id for attempt in found if attempt.state == Lease.State.REPORTED}
    return {name: malformed.get(name) or StaleAttempt() for name in by_attempt if name not in reported}


def _flaw(result: MatchReport, seats: int, files: Mapping[str, Content]) -> str:
    if len(result.seats) != seats or any(seat.rank > seats for seat in result.seats):
        return f"The report does not rank the match's {seats} seats."
    written = (digest for seat in result.seats for digest in seat.writes.values())
    if not {result.replay, *filter(None, [result.record]), *written} <= files.keys():
        return "The report names a file that it does not hold."
    return ""


def _store(attempt: Attempt, result: Result, files: Mapping[str, Content]) -> dict[str, Any]:
    """Save its files, and return the attempt's new fields.

    Files first: a crash between the two leaves a file that nothing names, never a result without its files.
    """
    told = result.report
    storage.save_replay(attempt.public_id, files[told.replay])
    if told.record:
        storage.save(storage.record_name(attempt.public_id), files[told.record])
    logs = [storage.SeatLog(s.log, s.log_marks, s.turn_ms, s.exit_status, s.drawings) for s in told.seats]
    storage.save_logs(attempt.public_id, logs)
    seats = [_seat_result(seat, files) for seat in told.seats]
    since_claim = abs(timezone.now() - attempt.started_at).total_seconds()
    return {
        "result": {"turns": told.turns, "ending": leases.storable(told.ending), "seats": seats},
        "isolation": leases.storable(told.isolation),
        "has_record": told.record is not None,
        "seconds": since_claim if result.seconds is None else result.seconds,
    }


def _accept(worker: Worker, stored: Mapping[Attempt, Mapping[str, Any]], seats: Mapping[int, list[Seat]]) -> None:
    """Their matches share a lock, which anybody who ends one of these attempts must hold."""
    with locked(next(iter(stored)).match) as ledger:
        now = prepared.select(Attempt, {"id": [attempt.pk for attempt in stored]}, ("state",))
        states = {attempt.pk: attempt.state for attempt in now}
        for attempt in stored:
            attempt.state = states.get(attempt.pk, Lease.State.CANCELLED)
        running = [attempt for attempt in stored if attempt.state == Lease.State.RUNNING]
        leases.end_all(running, Lease.State.REPORTED, has_replay=True, has_logs=True, is_queued=False)
        for attempt in running:
            ledger.write(attempt, stored[attempt])
            accept(attempt.match, seats[attempt.match_id], attempt, ledger)
    for attempt in running:
        suspensions.record_success(worker, attempt.match)


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    """The worker could not play the match. No bot is blamed."""
    retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def give_back(worker: Worker, attempt_ids: Sequence[str]) -> None:
    """The worker never began these matches of its batch."""
    for attempt in _attempts(worker, attempt_ids):
        retry(attempt, Lease.State.CANCELLED, "Its worker gave it back unplayed.", counts=False)


def expire_leases(guard: Guard = UNGUARDED) -> None:
    for attempt in leases.overdue(Attempt).select_related("match__competition", "match__round"):
        reason, counts = leases.loss_of(attempt)
        # It may never have begun. If it did kill its worker, it does that alone next time, and is then charged.
        take_back = partial(retry, attempt, Lease.State.LOST, reason, counts and not attempt.is_queued)
        guard.run("Taking back match", take_back, attempt.match)


def retry(attempt: Attempt, state: Lease.State, reason: str, counts: bool, blames_worker: bool = True) -> None:
    """End an attempt that gave no result. Its match is played again, unless that was its last chance."""
    match = attempt.match
    with locked(match):
        if leases.end(attempt, state, error=leases.storable(reason)[:4000]):
            give_up, fields = leases.count_failure(match, state, counts, attempt.worker_id if blames_worker else None)
            # Having this time at all keeps it out of batches.
            fields.setdefault("retry_at", attempt.ended_at)
            Match.objects.filter(pk=match.pk).update(state=State.FAILED if give_up else State.READY, **fields)
            notify_of(match)


def _attempt(worker: Worker, attempt_id: str) -> Attempt:
    for attempt in _attempts(worker, [attempt_id]):
        return attempt
    raise StaleAttempt


def _attempts(worker: Worker, attempt_ids: Sequence[str]) -> list[Attempt]:
    """Those that are this worker's, in the order that they were claimed."""
    only = (
        *("public_id", "state", "worker", "started_at"),
        *("match__failed_on", "match__state", "match__stage", "match__map", "match__bot"),
        *("match__competition__slug", "match__round__number", "match__round__released"),
    )
    found = prepared.select(Attempt, {"public_id": list(attempt_ids)}, only)
    return sorted((attempt for attempt in found if attempt.worker_id == worker.pk), key=lambda attempt: attempt.pk)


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
