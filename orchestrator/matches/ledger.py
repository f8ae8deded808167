"""Writes a change of a match together with its tallies, its round's counts and its place in the feed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from orchestrator.infra import notify, prepared
from orchestrator.infra.locks import lock_competition, lock_rows
from orchestrator.models import Attempt, Competition, Match, Round, Seat

from .tallies import Changes

State = Match.State


class Ledger:
    """Keeps one stage's tallies and round counts in step as matches leave one state and enter another.

    It gathers what changes, and `save` writes each table with one statement.
    """

    def __init__(self, stage_id: int | None) -> None:
        self._changes = Changes(stage_id) if stage_id else None
        self._counts: Counter[tuple[int | None, str]] = Counter()
        self._released: dict[int | None, bool] = {}
        self._rows: dict[type[Model], dict[int, dict[str, Any]]] = defaultdict(dict)
        self._for_feed: list[Match] = []
        self._to_announce: dict[tuple[int | None, int | None], tuple[Match, bool]] = {}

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

    def write(self, row: Model, fields: Mapping[str, Any]) -> None:
        """The instance changes at once."""
        self._rows[type(row)].setdefault(row.pk, {}).update(fields)
        for name, value in fields.items():
            setattr(row, name, value)

    def publish(self, match: Match, state: str) -> None:
        """Put it in the feed if the public gains or loses a result by its entering this state."""
        public = self.is_released(match)
        if match.competition_id and public and State.DONE in (match.state, state):
            self._for_feed.append(match)
        self._to_announce[match.round_id, match.bot_id] = match, public

    def save(self) -> None:
        if self._for_feed:
            positions = next_feed_positions(self._for_feed[0].competition_id or 0, len(self._for_feed))
            for match, position in zip(self._for_feed, positions, strict=True):
                self.write(match, {"feed_position": position})
        for model, rows in self._rows.items():
            prepared.update_each(model, rows)
        for match, public in self._to_announce.values():
            notify_of(match, public)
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
        ledger.write(seat, fields)
    summary = {"turns": attempt.result["turns"], "ending": attempt.result["ending"]}
    update_match(match, ledger, state=state, accepted=attempt, finished_at=attempt.ended_at, **summary)
    ledger.enter(match, seats)


def update_match(match: Match, ledger: Ledger, **fields: Any) -> None:
    ledger.publish(match, fields["state"])
    ledger.write(match, fields)


def next_feed_positions(competition_id: int, count: int) -> range:
    """Call with the competition locked: positions then commit in order, and a reader of the feed misses none."""
    last = prepared.add(Competition, competition_id, "feed_position", count)
    return range(last - count + 1, last + 1)


def notify_of(match: Match, released: bool = False) -> None:
    if match.competition and match.round:
        notify.competition_changed(match.competition.slug, public=released or match.round.released)
    elif match.bot:
        notify.bot_changed(match.bot.public_id)
