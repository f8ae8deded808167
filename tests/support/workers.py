"""A worker's calls, made through the site's real routes with no process behind them."""

from datetime import timedelta

from django.utils import timezone

from orchestrator import worker_api
from orchestrator.access import SYSTEM
from orchestrator.commands.workers import create_worker_token
from orchestrator.models import Match, Worker
from tests.factories import ABILITIES
from workers.contract import (
    FEATURES,
    PROTOCOL,
    ROUTES,
    Failure,
    Hello,
    MatchOrder,
    MatchReport,
    SeatReport,
    digest_of,
    queue_for,
)
from workers.contract.batches import BatchClaim, BatchReport, Result
from workers.contract.parcels import pack_parcel


class Caller:
    def __init__(self, name, old=False, slots=1):
        self.name = name
        self.secret = create_worker_token(SYSTEM, name)
        self.abilities = {key: value for key, value in ABILITIES.items() if not (old and key in FEATURES)}
        self.queue = queue_for(self.abilities)
        self._hello = Hello(slots=slots, abilities=self.abilities, isolation="test", protocol=1 if old else PROTOCOL)
        self.hello()

    @property
    def row(self):
        return Worker.objects.get(name=self.name)

    def call(self, path, body=b"", method="POST"):
        return worker_api.answer(method, ROUTES + path, self.secret, self.name, body)

    def hello(self, **changes):
        return self.call("hello", self._hello.model_copy(update=changes).model_dump_json().encode())

    def claim(self, match_id):
        status, body = self.call(f"matches/{match_id}/claim")
        return MatchOrder.model_validate_json(body) if status == 200 else None

    def fail(self, order, **fields):
        failure = Failure(reason="It broke.", **fields)
        assert self.call(f"attempts/{order.attempt}/fail", failure.model_dump_json().encode())[0] == 204

    def report(self, order):
        assert self.call(f"attempts/{order.attempt}/report", match_parcel())[0] == 204

    def claim_batch(self, match_ids):
        status, body = self.call("claims", BatchClaim(matches=match_ids).model_dump_json().encode())
        return [MatchOrder.model_validate_json(line) for line in body.splitlines()] if status == 200 else []

    def report_batch(self, orders, unplayed=(), ranks=None):
        reports = [match_report(b"replay", each) for each in ranks or [(1, 2)] * len(orders)]
        results = [
            Result(attempt=order.attempt, report=report, seconds=0.05)
            for order, report in zip(orders, reports, strict=True)
        ]
        batch = BatchReport(results=results, unplayed=[order.attempt for order in unplayed])
        assert self.call("reports", pack_parcel(batch, {digest_of(b"replay"): b"replay"}))[0] == 204


def match_report(replay, ranks=(1, 2)):
    seats = [SeatReport(rank=rank, score=2 - rank) for rank in ranks]
    return MatchReport(seats=seats, turns=1, ending="", isolation="test", replay=digest_of(replay))


def match_parcel(replay=b"replay"):
    report = match_report(replay)
    return pack_parcel(report, {report.replay: replay})


def shift_clock(monkeypatch, seconds):
    """As Django sees it."""
    before = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(seconds=seconds))


def without_workers(stage):
    """Forget the worker that built the stage's bots, and what it was offered."""
    Worker.objects.update(seen_at=None)
    Match.objects.update(offered_at=None)
    return stage
