"""Writes a change of a match together with its tallies, its round's counts and its place in the feed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from orchestrator.infra import notify, prepared
from orchestrator.infra.locks import lock_competition, lock_rows
from orchestrator.models import Attempt, Competition, Match, Round, Seat

from .tallies import Changes

State = Match.State


class Ledger:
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
def locked(match: Match) -> Iterator[Ledger]:
    with transaction.atomic():
        if match.competition_id:
            lock_competition(match.competition_id)
        elif connection.features.has_select_for_update:
            # Before its attempt, as a ruling locks them, or the two would deadlock.
            lock_rows(Match.objects.filter(pk=match.pk))
        ledger = Ledger(match.stage_id)
        yield ledger
        ledger.save()


def accept(
    match: Match, seats: Sequence[Seat], attempt: Attempt, ledger: Ledger, state: Match.State = State.DONE
) -> None:
    assert attempt.result
    for seat, fields in zip(seats, attempt.result["seats"], strict=True):
        vars(seat).update(fields)
        prepared.update(Seat, {"id": seat.pk}, **fields)
    summary = {"turns": attempt.result["turns"], "ending": attempt.result["ending"]}
    update_match(match, ledger, state=state, accepted=attempt, finished_at=attempt.ended_at, **summary)
    ledger.enter(match, seats)


def update_match(match: Match, ledger: Ledger, **fields: Any) -> None:
    """Change a match, and put it in the feed if the public gains or loses a result by that."""
    public = ledger.is_released(match)
    if match.competition_id and public and State.DONE in (match.state, fields["state"]):
        fields["feed_position"] = next_feed_positions(match.competition_id, 1)[0]
    prepared.update(Match, {"id": match.pk}, **fields)
    for name, value in fields.items():
        setattr(match, name, value)
    notify_of(match, public)


def next_feed_positions(competition_id: int, count: int) -> range:
    """Call with the competition locked: positions then commit in order, and a reader of the feed misses none."""
    last = prepared.add(Competition, competition_id, "feed_position", count)
    return range(last - count + 1, last + 1)


def notify_of(match: Match, released: bool = False) -> None:
    if match.competition and match.round:
        notify.competition_changed(match.competition.slug, public=released or match.round.released)
    elif match.bot:
        notify.bot_changed(match.bot.public_id)
