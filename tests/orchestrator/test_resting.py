"""The coordinator makes no pass while nothing changes, and misses nothing by that."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.utils import timezone

from orchestrator import coordinator
from orchestrator.access import SYSTEM
from orchestrator.commands import stages
from orchestrator.infra import resting
from orchestrator.infra.changes import Changes
from orchestrator.matches.offers import Offers
from orchestrator.models import Match, Stage, User
from tests.events import fresh
from tests.factories import claim, make_competition, make_user, make_worker

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(write):
    def run():
        write()
        connection.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(run).result()


def change_a_row():
    Stage.objects.update(follows_on=True)


@pytest.fixture
def passes_in(monkeypatch, settings):
    """Runs the loop for so many seconds of a pretended clock, while a worker says hello, and counts its passes."""
    clock = SimpleNamespace(now=0.0, passes=0)
    tick = coordinator.tick

    def counted(*arguments):
        clock.passes += 1
        return tick(*arguments)

    def run(seconds):
        clock.passes = 0
        for _ in range(round(seconds * 4)):
            clock.now += 0.25
            if clock.now % 5 == 0:
                make_worker()
            assert loop.turn() == []
        return clock.passes

    started = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: started + timedelta(seconds=clock.now))
    monkeypatch.setattr(coordinator, "tick", counted)
    monkeypatch.setattr(coordinator, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(resting, "time", coordinator.time)
    monkeypatch.setattr(resting, "awake", threading.Event())
    monkeypatch.setattr(resting, "QUIET_SECONDS", 20)
    monkeypatch.setattr(resting, "AWAKE_SECONDS", 4)
    settings.LEASE_SECONDS = 9
    loop = coordinator.Loop(Offers(lambda *_: None))
    return run


def test_every_write_is_noticed_and_no_read_is():
    changes = Changes()
    assert changes.happened()
    User.objects.count()
    assert not changes.happened()

    for write in (make_user, lambda: elsewhere(make_user), connection.close):
        write()
        assert (changes.happened(), changes.happened()) == (True, False)


def test_a_write_is_noticed_when_it_commits_however_early_it_began():
    changes = Changes()
    with ThreadPoolExecutor(1) as thread:
        with transaction.atomic():
            make_user()
            thread.submit(changes.happened).result()
        assert thread.submit(changes.happened).result()
        thread.submit(lambda: connection.close()).result()


def test_it_rests_until_there_is_work_and_then_starts_at_once(passes_in):
    stage = make_competition(start=False)
    passes_in(10)
    assert passes_in(39.75) == 2
    assert not resting.awake.is_set()

    # In the same instant as a hello.
    elsewhere(lambda: stages.start_stage(SYSTEM, "cup"))
    passes_in(0.25)
    assert stage.matches.filter(state="ready").exists()
    assert resting.awake.is_set()


@pytest.mark.parametrize("news", [lambda: make_worker("another"), lambda: make_worker(slots=8), change_a_row])
def test_a_new_or_changed_worker_and_a_changed_row_wake_it(passes_in, news):
    make_competition(start=False)
    passes_in(11)
    assert passes_in(1) == 0

    news()
    assert passes_in(0.25) == 1


def test_a_stage_starts_on_time_with_nothing_written(passes_in):
    stage = make_competition(start=False)
    Stage.objects.update(starts_at=timezone.now() + timedelta(seconds=34))

    passes_in(33)
    assert fresh(stage).state == "pending"
    passes_in(2.5)
    assert fresh(stage).state == "running"


def test_a_lease_expires_on_time_with_nothing_written(passes_in):
    match = make_competition(["alice", "bob"], rounds=1).matches.get()
    claim(match)

    passes_in(8.5)
    assert Match.objects.get().state == "running"
    passes_in(2)
    assert Match.objects.get().state == "ready"
