"""The only code that changes a match's state.

    blocked → ready → running → done         running → ready   lease lost, or the host failed
    done → ready   rerun                     running → failed  third host failure
    any  → void    ruling                    void → done, or blocked   the ruling is undone

Each change is a conditional UPDATE, or is made under the competition's lock, so that any number of sites and
coordinators can race. A result, its learning files and its tallies commit together.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from workers.contract import MatchOrder, MatchReport, SeatReport

from . import announce, bulk, leases, prepared, storage
from .catalogue import match_needs
from .leases import StaleAttempt
from .models import Attempt, Competition, Lease, Match, Round, Ruling, Seat, Stage, Worker
from .models.identifiers import new_public_id
from .orders import files_named, match_order
from .tallies import Changes, done_matches, lock_competition

State = Match.State

NO_RESULT: dict[str, Any] = {
    "rank": None,
    "score": None,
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


# Towards a worker


def unblock_stage(stage: Stage) -> None:
    """A match waits only for its own entries' snapshots, not for the whole of the round before."""
    blocked = Match.objects.filter(stage=stage, state=State.BLOCKED)
    if stage.learning:
        behind = Seat.objects.filter(match=OuterRef("pk"), entry__learned_through__lt=OuterRef("round__number") - 1)
        blocked = blocked.exclude(Exists(behind))
    if ids := list(blocked.values_list("pk", flat=True)[:5000]):
        unblocked = Match.objects.filter(pk__in=ids, state=State.BLOCKED)
        # A rerun or an undone void comes back this way, and must not bring a retired bot with it.
        void(unblocked.filter(seats__bot__retired_at__isnull=False), ruling=None)
        unblocked.update(state=State.READY)


def unblock_casual() -> None:
    """Trial, practice and test matches wait for their bots to be built."""
    for match in Match.objects.filter(stage=None, state=State.BLOCKED).prefetch_related("seats__version"):
        versions = [seat.version for seat in match.seats.all() if seat.version]
        still = Match.objects.filter(pk=match.pk, state=State.BLOCKED)
        if all(version.program for version in versions):
            still.update(state=State.READY, needs=match_needs(match.game, (v.language for v in versions)))
        elif any(version.state == version.State.FAILED and not version.program for version in versions):
            still.update(state=State.FAILED)
            _announce(match)


def claim(worker: Worker, match_id: str) -> MatchOrder | None:
    """None if there is nothing to claim: the message was a duplicate, or the work has been taken back."""
    match = next(iter(_ready_match(match_id)), None)
    if match is None:
        return None
    ready = {"id": match.pk, "state": State.READY}
    if match.competition and match.competition.paused:
        prepared.update(Match, ready, offered_at=None)
        return None
    order = match_order(match, attempt_id=new_public_id())
    with transaction.atomic():
        if not prepared.update(Match, ready, state=State.RUNNING, offered_at=None):
            return None
        attempt = Attempt(
            public_id=order.attempt,
            match=match,
            worker=worker,
            lease_until=leases.lease_end(),
            files=files_named(order),
        )
        bulk.insert(Attempt, [attempt])
        _announce(match)
    return order


@prepared.select
def _ready_match(match_id: str) -> QuerySet[Match]:
    return (
        Match.objects.filter(public_id=match_id, state=State.READY)
        .select_related("competition", "stage", "round", "map")
        .only(
            *("game", "seed", "limits", "bot", "test", "stage__learning", "round__number", "round__released"),
            *("competition__slug", "competition__paused", "competition__limits", "competition__use_aliases"),
            *("map__name", "map__text"),
        )
    )


# Back from a worker


def report(worker: Worker, attempt_id: str, result: MatchReport, files: Mapping[str, bytes]) -> None:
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
    if not {result.replay, *(digest for seat in result.seats for digest in seat.writes.values())} <= set(files):
        raise ValueError("The report names a file that it does not hold.")

    # Files first: a crash between the two leaves a file that nothing names, never a result without its files.
    storage.save_replay(attempt_id, files[result.replay])
    storage.save_logs(attempt_id, [storage.SeatLog(s.log, s.log_marks, s.turn_ms, s.exit_status) for s in result.seats])
    attempt.result = {
        "turns": result.turns,
        "ending": leases.storable(result.ending),
        "seats": [_seat_result(seat, files) for seat in result.seats],
    }
    with _locked(match) as ledger:
        kept = {"result": attempt.result, "isolation": result.isolation, "has_replay": True, "has_logs": True}
        if leases.end(attempt, Lease.State.REPORTED, **kept):
            _accept(match, seats, attempt, ledger)
        elif _attempt(worker, attempt_id).state != Lease.State.REPORTED:
            raise StaleAttempt


def fail(worker: Worker, attempt_id: str, reason: str, counts: bool = True) -> None:
    """The worker could not play the match. No bot is blamed."""
    _retry(_attempt(worker, attempt_id), Lease.State.FAILED, reason, counts)


def expire_leases() -> None:
    for attempt in leases.overdue(Attempt).select_related("match__competition", "match__round"):
        _retry(attempt, Lease.State.LOST, *leases.loss_of(attempt))


def _attempt(worker: Worker, attempt_id: str) -> Attempt:
    for attempt in _held(worker.pk, attempt_id):
        return attempt
    raise StaleAttempt


@prepared.select
def _held(worker: int, attempt_id: str) -> QuerySet[Attempt]:
    return (
        Attempt.objects.filter(public_id=attempt_id, worker=worker)
        .select_related("match__competition", "match__round")
        .only(
            *("state", "ended_at", "match__state", "match__stage", "match__map", "match__bot"),
            *("match__competition__slug", "match__round__number", "match__round__released"),
        )
    )


@prepared.select
def _seats(match: int) -> QuerySet[Seat]:
    return Seat.objects.filter(match=match).only("position", "entry")


def _retry(attempt: Attempt, state: Lease.State, reason: str, counts: bool) -> None:
    match = attempt.match
    with _locked(match):
        if leases.end(attempt, state, error=leases.storable(reason)[:4000]):
            give_up, fields = leases.setback(match, state, counts)
            Match.objects.filter(pk=match.pk).update(state=State.FAILED if give_up else State.READY, **fields)
            _announce(match)


def _seat_result(seat: SeatReport, files: Mapping[str, bytes]) -> dict[str, Any]:
    return {
        "rank": seat.rank,
        "score": seat.score,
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


# Rulings. Each works in short transactions, and returns the ids of the matches that it changed.


def rerun(matches: QuerySet[Match]) -> list[int]:
    """Take back results, or give failed matches a fresh start. A rerun reads the snapshot that the first run read."""

    def change(match: Match, seats: list[Seat], ledger: "_Ledger") -> None:
        ledger.leave(match, seats)
        _write(match, ledger, state=State.BLOCKED, accepted=None, turns=None, ending="", finished_at=None, **FRESH)
        Seat.objects.filter(match=match).update(**NO_RESULT)

    return _rule(matches.filter(state__in=[State.DONE, State.FAILED]), change)


def reinstate(attempts: QuerySet[Attempt]) -> list[int]:
    """Undo a rerun: make these reported attempts their matches' results again. One that a ruling has voided since
    stays void, and has this result when that is undone too."""
    by_match = {attempt.match_id: attempt for attempt in attempts.filter(state=Lease.State.REPORTED)}

    def change(match: Match, seats: list[Seat], ledger: "_Ledger") -> None:
        ledger.leave(match, seats)
        _accept(match, seats, by_match[match.pk], ledger, State.VOID if match.voided_by_id else State.DONE)

    matches = Match.objects.filter(pk__in=attempts.filter(state=Lease.State.REPORTED).values("match"))
    return _rule(matches, change)


def void(matches: QuerySet[Match], ruling: Ruling | None) -> list[int]:
    """Stop matches from counting or from being played. Their results stay on record."""

    def change(match: Match, seats: list[Seat], ledger: "_Ledger") -> None:
        ledger.leave(match, seats)
        _write(match, ledger, state=State.VOID, voided_by=ruling, offered_at=None)
        ledger.enter(match, seats)

    return _rule(matches.exclude(state=State.VOID), change)


def restore(matches: QuerySet[Match]) -> list[int]:
    """Undo `void`: a result counts again, and a match that has none will be played."""

    def change(match: Match, seats: list[Seat], ledger: "_Ledger") -> None:
        ledger.leave(match, seats)
        _write(match, ledger, state=State.DONE if match.finished_at else State.BLOCKED, voided_by=None, **FRESH)
        ledger.enter(match, seats)

    return _rule(matches.filter(state=State.VOID), change)


def release(round_: Round) -> None:
    """Lift the embargo on a round: its results so far, and the rest as they come."""
    with transaction.atomic():
        competition = round_.stage.competition
        lock_competition(competition.pk)
        if not Round.objects.filter(pk=round_.pk, released=False).update(released=True):
            return
        changes, matches = Changes(round_.stage_id), sorted(done_matches(round_), key=lambda match: match.ordinal)
        # In schedule order: the order in which hidden matches finished is a secret of its own.
        for match, position in zip(matches, next_feed_positions(competition.pk, len(matches)), strict=True):
            seats = list(match.seats.all())
            changes.count(match, seats, released=False, sign=-1)
            changes.count(match, seats, released=True)
            match.feed_position = position
        changes.save()
        Match.objects.bulk_update(matches, ["feed_position"], batch_size=500)
        announce.competition_changed(competition.slug)


def _rule(matches: QuerySet[Match], change: Callable[[Match, list[Seat], "_Ledger"], None]) -> list[int]:
    changed = []
    for stage_id in set(matches.order_by().values_list("stage", flat=True).distinct()):
        ids = matches.filter(stage=stage_id).order_by("pk").values_list("pk", flat=True).distinct()
        for batch in _batches(list(ids), 100):
            with _locked(Match.objects.get(pk=batch[0])) as ledger:
                # Held against claims, which do not take the competition's lock, then read again.
                list(Match.objects.select_for_update(no_key=True).filter(pk__in=batch).values_list("pk"))
                still = Match.objects.filter(pk__in=list(matches.filter(pk__in=batch).values_list("pk", flat=True)))
                for match in still.select_related("competition", "round").prefetch_related("seats").order_by("pk"):
                    if match.state == State.RUNNING:
                        for attempt in match.attempts.filter(state=Lease.State.RUNNING):
                            leases.end(attempt, Lease.State.CANCELLED)
                    change(match, list(match.seats.all()), ledger)
                    changed.append(match.pk)
    return changed


def _batches(ids: Iterable[int], size: int) -> Iterator[list[int]]:
    ids = iter(ids)
    while batch := list(islice(ids, size)):
        yield batch


# Book-keeping


class _Ledger:
    """Keeps one stage's tallies and round counts in step as matches leave one state and enter another."""

    def __init__(self, stage_id: int | None) -> None:
        self._changes = Changes(stage_id) if stage_id else None
        self._counts: Counter[tuple[int | None, str]] = Counter()
        self._released: dict[int | None, bool] = {}

    def is_released(self, match: Match) -> bool:
        if match.round is None:
            return False
        # A release is for ever, so only a round that was hidden needs another look under the lock.
        if match.round_id not in self._released:
            hidden = not match.round.released and Round.objects.filter(pk=match.round.pk, released=False).exists()
            self._released[match.round_id] = not hidden
        return self._released[match.round_id]

    def enter(self, match: Match, seats: Sequence[Seat], sign: int = 1) -> None:
        if self._changes and match.state in (State.DONE, State.VOID):
            self._counts[match.round_id, str(match.state)] += sign
            if match.state == State.DONE:
                self._changes.count(match, seats, self.is_released(match), sign)

    def leave(self, match: Match, seats: Sequence[Seat]) -> None:
        self.enter(match, seats, sign=-1)

    def save(self) -> None:
        if self._changes:
            self._changes.save()
        for (round_id, column), amount in self._counts.items():
            prepared.add(Round, round_id or 0, column, amount)


@contextmanager
def _locked(match: Match) -> Iterator[_Ledger]:
    with transaction.atomic():
        if match.competition_id:
            lock_competition(match.competition_id)
        ledger = _Ledger(match.stage_id)
        yield ledger
        ledger.save()


def _accept(
    match: Match, seats: Sequence[Seat], attempt: Attempt, ledger: _Ledger, state: Match.State = State.DONE
) -> None:
    assert attempt.result
    for seat, fields in zip(seats, attempt.result["seats"], strict=True):
        vars(seat).update(fields)
        prepared.update(Seat, {"id": seat.pk}, **fields)
    summary = {"turns": attempt.result["turns"], "ending": attempt.result["ending"]}
    _write(match, ledger, state=state, accepted=attempt, finished_at=attempt.ended_at or timezone.now(), **summary)
    ledger.enter(match, seats)


def _write(match: Match, ledger: _Ledger, **fields: Any) -> None:
    """Change a match, and put it in the feed if the public gains or loses a result by that."""
    public = ledger.is_released(match)
    if match.competition_id and public and State.DONE in (match.state, fields["state"]):
        fields["feed_position"] = next_feed_positions(match.competition_id, 1)[0]
    prepared.update(Match, {"id": match.pk}, **fields)
    for name, value in fields.items():
        setattr(match, name, value)
    _announce(match, public)


def next_feed_positions(competition_id: int, count: int) -> range:
    """Call with the competition locked: positions then commit in order, and a reader of the feed misses none."""
    last = prepared.add(Competition, competition_id, "feed_position", count)
    return range(last - count + 1, last + 1)


def _announce(match: Match, released: bool = False) -> None:
    if match.competition and match.round:
        announce.competition_changed(match.competition.slug, public=released or match.round.released)
    elif match.bot:
        announce.bot_changed(match.bot.public_id)
