"""Real threads on real connections. PostgreSQL lets them interleave; SQLite takes them in turn."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from django.db import connection
from tests.orchestrator.matches.test_tallies import stored

from orchestrator.access import SYSTEM
from orchestrator.commands.stages import start_stage
from orchestrator.competitions import embargo
from orchestrator.matches import corrections, lifecycle, tallies
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Match, Round, Stage
from tests.factories import claim, make_competition, make_worker, report, tick

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*calls):
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_of_many_workers_one_wins_a_claim():
    match = make_competition().matches.first()
    workers = [make_worker(f"w{number}") for number in range(6)]

    orders = at_once(*(partial(lifecycle.claim, worker, match.public_id) for worker in workers))

    assert sum(order is not None for order in orders) == match.attempts.count() == 1


def test_coordinators_that_race_plan_each_round_once():
    stage = make_competition(rounds=4, learning=True, start=False)
    start_stage(SYSTEM, "cup")

    at_once(tick, tick, tick)
    tick()

    assert (stage.entries.count(), stage.round_set.count(), stage.matches.count()) == (3, 4, 12)


def test_reports_racing_a_release_and_a_ruling_leave_true_tallies_and_a_feed_without_repeats():
    stage = make_competition(["a", "b", "c", "d"], rounds=1, start=False)
    Stage.objects.update(hidden=True)
    start_stage(SYSTEM, "cup")
    tick()
    matches = list(stage.matches.all())

    def report_unless_voided(order):
        with suppress(StaleAttempt):
            report(order, (1, 2))

    at_once(
        *(partial(report_unless_voided, order) for order in map(claim, matches) for _ in range(2)),
        partial(embargo.release, Round.objects.get()),
        partial(corrections.void, Match.objects.filter(pk=matches[0].pk), None),
    )

    incremental = stored(stage)
    tallies.rebuild(stage)
    assert incremental == stored(stage)
    positions = list(stage.matches.filter(state="done").values_list("feed_position", flat=True))
    assert len(set(positions) - {None}) == 5
