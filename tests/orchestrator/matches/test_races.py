"""Real threads on real connections. PostgreSQL lets them interleave; SQLite takes them in turn."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from django.db import connection

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands.rulings import rule_on_matches
from orchestrator.commands.stages import start_stage
from orchestrator.commands.strength import start_test, stop_test
from orchestrator.competitions import embargo
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.matches import corrections, lifecycle, tallies
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Match, Round, Stage, StrengthTest
from tests.factories import claim, make_bot, make_competition, make_ready, make_worker, report, tick
from tests.orchestrator.matches.test_tallies import stored
from tests.support.waiting import eventually
from tests.support.workers import Caller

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


def waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()


def during_a_report(monkeypatch, match, action):
    """The action starts when the report has ended its attempt, but has not yet written its match."""
    order = claim(match)
    halfway = threading.Event()
    accept = lifecycle.accept

    def accept_later(*arguments):
        halfway.set()
        if connection.vendor == "postgresql":
            eventually(waits_for_a_lock, what="the action to wait for the report")
        accept(*arguments)

    def act():
        assert halfway.wait(60)
        action()

    monkeypatch.setattr(lifecycle, "accept", accept_later)
    at_once(partial(report, order, (1, 2)), act)
    match.refresh_from_db()


def test_a_strength_test_can_be_stopped_while_one_of_its_matches_reports(monkeypatch):
    bot = make_bot()
    start_test(viewer_of(bot.owner), bot.public_id, "house:rush", max_games=4)
    make_ready()
    tick()
    test = StrengthTest.objects.get()
    match = test.matches.earliest("pk")

    during_a_report(monkeypatch, match, partial(stop_test, SYSTEM, test.public_id))

    test.refresh_from_db()
    assert test.finished_at
    assert match.state == "done"
    assert set(test.matches.exclude(pk=match.pk).values_list("state", flat=True)) == {"void"}


def test_a_match_can_be_voided_while_it_reports(monkeypatch):
    match = make_competition().matches.earliest("pk")
    void = partial(rule_on_matches, SYSTEM, "cup", "void", MatchFilter(match=match.public_id), "A bad map.")

    during_a_report(monkeypatch, match, void)

    assert match.state == "void"
    assert match.finished_at == match.accepted.ended_at is not None


def test_overlapping_batches_racing_a_ruling_give_each_match_one_attempt_and_one_result():
    stage = make_competition(["a", "b", "c", "d"], rounds=2)
    ids = list(stage.matches.order_by("pk").values_list("public_id", flat=True))
    workers = [Caller(f"w{number}") for number in range(4)]

    def play(worker, wanted):
        if orders := worker.claim_batch(wanted):
            worker.report_batch(orders)

    at_once(
        *(partial(play, worker, ids[2 * number :][::-1]) for number, worker in enumerate(workers)),
        partial(corrections.void, Match.objects.filter(public_id__in=ids[::5]), None),
    )
    play(workers[0], ids)

    kept = stage.matches.exclude(public_id__in=ids[::5])
    assert [(match.state, match.attempts.count()) for match in kept] == [("done", 1)] * 9
    assert len({match.feed_position for match in kept} - {None}) == 9
    incremental = stored(stage)
    tallies.rebuild(stage)
    assert incremental == stored(stage)
