"""Replays for matches that were imported from a game's own records. They come after the results, and are optional."""

import gzip
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from games.errors import InputError
from games.interface import Game
from games.matches.records import replay_of
from orchestrator.infra import storage
from orchestrator.matches.corrections import NO_RESULT
from orchestrator.matches.ledger import locked, update_match
from orchestrator.models import Attempt, Match, Stage
from orchestrator.models.identifiers import new_public_id

from .result_files.played import PlayedGame

MAX_REPLAYS = 5000
MAX_SECONDS = 30
"""One import makes no more than this. Importing the file again goes on from there."""


@dataclass(frozen=True)
class Attached:
    made: int = 0
    failed: int = 0
    """The game could not play their moves back."""
    left: int = 0


def attach(game: Game, stage: Stage, games: Mapping[int, PlayedGame]) -> Attached:
    """`games` is by match."""
    bare = stage.matches.filter(accepted=None).order_by("pk").values_list("pk", flat=True)
    due = [(pk, recorded) for pk in bare if pk in games and (recorded := games[pk].recorded)]
    deadline = time.monotonic() + MAX_SECONDS
    made = 0
    failed = 0
    for match_id, recorded in due:
        if made == MAX_REPLAYS or time.monotonic() > deadline:
            break
        try:
            replay, record = replay_of(game, recorded)
        except InputError:
            failed += 1
            continue
        _store(match_id, games[match_id], replay, record)
        made += 1
    return Attached(made, failed, len(due) - made - failed)


def forget(match_ids: Sequence[int]) -> None:
    """For matches whose results are being replaced. Call in that transaction."""
    attempts = Attempt.objects.filter(match__in=match_ids)
    if stale := list(attempts.values_list("public_id", flat=True)):
        Match.objects.filter(pk__in=match_ids).update(accepted=None)
        attempts.delete()
        transaction.on_commit(partial(_delete_files, stale))


def _store(match_id: int, game: PlayedGame, replay: bytes, record: bytes | None) -> None:
    public_id = new_public_id()
    storage.save_replay(public_id, replay)
    if record is not None:
        storage.save(storage.record_name(public_id), gzip.compress(record, compresslevel=1))
    matches = Match.objects.select_related("competition", "round")
    with locked(matches.get(pk=match_id)) as ledger:
        match = matches.get(pk=match_id)
        ranks = list(match.seats.values_list("rank", flat=True))
        # Another import may have got here first, or have amended the result.
        if match.accepted_id or ranks != [seat.rank for seat in game.seats]:
            _delete_files([public_id])
            return
        now = timezone.now()
        attempt = Attempt.objects.create(
            public_id=public_id,
            match=match,
            state=Attempt.State.REPORTED,
            lease_until=now,
            ended_at=now,
            result={"turns": match.turns, "ending": match.ending, "seats": list(match.seats.values(*NO_RESULT))},
            has_replay=True,
            has_record=record is not None,
        )
        update_match(match, ledger, state=match.state, accepted=attempt)


def _delete_files(attempt_ids: Sequence[str]) -> None:
    for attempt_id in attempt_ids:
        default_storage.delete(storage.replay_name(attempt_id))
        default_storage.delete(storage.record_name(attempt_id))
