"""Frames on their way from a worker to those who watch, and a person's moves on their way back.

They pass through the database, so any site process can serve them and Redis only makes them quicker.
"""

from datetime import timedelta

import orjson
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orchestrator.infra import notify
from orchestrator.infra.locks import lock_rows
from orchestrator.models import Attempt, Lease, Match, Stream, StreamPart, Worker
from workers.contract.live import FrameBatch, Reply, Watching

from .leases import StaleAttempt

WATCH = timedelta(seconds=10)
"""How long one look counts as watching."""
AFRESH = {"setup": "{}", "count": 0, "is_cut": False, "asked": 0, "question": "", "answer": ""}


def watch(match: int) -> None:
    now = timezone.now()
    if not Stream.objects.filter(pk=match, watched_until__range=(now + WATCH / 2, now + WATCH)).exists():
        watched = Stream(match_id=match, watched_until=now + WATCH)
        Stream.objects.bulk_create(
            [watched], update_conflicts=True, update_fields=["watched_until"], unique_fields=["match"]
        )


def is_watched(worker: Worker, attempt_id: str) -> Watching:
    streams = Stream.objects.filter(match__attempts__public_id=attempt_id, match__attempts__worker=worker)
    return Watching(is_watched=streams.filter(watched_until__gt=timezone.now()).exists())


def add(worker: Worker, attempt_id: str, batch: FrameBatch) -> Watching:
    """A malformed batch is a ValueError."""
    frames = [_one_line(frame) for frame in batch.frames]
    match_id, rows = _stream_of(worker, attempt_id)
    with transaction.atomic():
        lock_rows(rows)
        stream = rows.defer("setup", "question").first()
        if stream is None:
            return Watching(is_watched=False)
        changes: dict[str, object] = {"attempt": attempt_id}
        if stream.attempt != attempt_id:
            stream.parts.all().delete()
            vars(stream).update(AFRESH)
            changes |= AFRESH
        if batch.first > stream.count:
            raise ValueError("Some frames before these are missing.")
        if new := frames[stream.count - batch.first :]:
            changes["count"] = end = stream.count + len(new)
            StreamPart.objects.create(stream=stream, end=end, frames="\n".join(new))
        if batch.setup:
            changes["setup"] = _one_line(batch.setup)
        if batch.question and batch.question.number > stream.asked:
            changes |= {"asked": batch.question.number, "question": batch.question.model_dump_json(), "answer": ""}
        rows.update(**changes | {"seconds": batch.seconds, "is_cut": batch.is_cut})
        notify.at_once(notify.stream_group(match_id))
    return Watching(is_watched=stream.watched_until > timezone.now())


def reply(worker: Worker, attempt_id: str, question: int) -> Reply | None:
    columns = ("resigned", "attempt", "asked", "answer")
    _, rows = _stream_of(worker, attempt_id)
    for resigned, attempt, asked, answer in rows.values_list(*columns):
        if resigned:
            return Reply(resigned=True)
        if answer and (attempt, asked) == (attempt_id, question):
            return Reply(answer=orjson.loads(answer))
    return None


def _stream_of(worker: Worker, attempt_id: str) -> tuple[str, QuerySet[Stream]]:
    """And its match's id. A worker's call after its report is how viewers hear of the end at once."""
    attempts = Attempt.objects.filter(public_id=attempt_id, worker=worker)
    for state, match, match_id in attempts.values_list("state", "match", "match__public_id"):
        if state == Lease.State.RUNNING:
            return match_id, Stream.objects.filter(pk=match)
        notify.at_once(notify.stream_group(match_id))
    raise StaleAttempt


def _one_line(json: str) -> str:
    return orjson.dumps(orjson.loads(json)).decode()


def forget_ended() -> None:
    ended = Stream.objects.exclude(match__state__in=Match.OPEN)
    if keys := list(ended.values_list("pk", flat=True)[:50]):
        ended.filter(pk__in=keys).delete()
