"""Which worker gets which work: old workers, workers that have failed at it, and suspended ones."""

import orjson
import pytest

from orchestrator.access import SYSTEM
from orchestrator.commands import workers as worker_commands
from orchestrator.errors import Invalid
from orchestrator.matches import lifecycle
from orchestrator.models import Attempt, Match, Version, Worker, WorkerToken
from orchestrator.reads import operations
from tests.factories import change_settings, make_bot, make_competition, make_user, tick
from tests.support.workers import Caller, shift_clock, without_workers
from workers.contract import Failure

pytestmark = pytest.mark.django_db


@pytest.fixture
def stage():
    return without_workers(make_competition(rounds=10))


def match_ids(stage, count):
    return list(stage.matches.order_by("pk").values_list("public_id", flat=True)[:count])


def test_an_old_worker_gets_ordinary_matches_with_only_the_limits_that_it_knows(stage):
    old = Caller("old", old=True)
    _, match, queue, _ = tick()[0]

    status, body = old.call(f"matches/{match}/claim")

    assert (status, queue) == (200, old.queue)
    assert "match_seconds" not in orjson.loads(body)["limits"]


def test_a_match_with_a_newer_limit_waits_for_a_worker_that_understands_it(stage, monkeypatch):
    monkeypatch.setattr(operations, "alarms", lambda _: [])  # Redis is not running.
    old = Caller("old", old=True)
    change_settings(limits={"match_seconds": 60})

    assert tick() == []
    assert old.claim(match_ids(stage, 1)[0]) is None
    assert operations.queue(SYSTEM, "cup").reasons[0][0] == "old is too old for this. Upgrade Ringside on that worker."

    new = Caller("new")
    sent = tick()
    assert {queue for _, _, queue, _ in sent} == {new.queue}
    assert new.claim(sent[0][1]).limits.match_seconds == 60


def test_a_build_with_a_newer_limit_is_neither_offered_nor_given_to_an_old_worker():
    old = Caller("old", old=True)
    version = make_bot(ready=False).versions.get()
    Version.objects.update(limits={"match_seconds": 60})

    assert tick() == []
    assert old.call(f"builds/{version.public_id}/claim")[0] == 409
    assert Caller("new").call(f"builds/{version.public_id}/claim")[0] == 200


def test_operations_names_the_old_worker(stage, client):
    Caller("dusty", old=True)
    Caller("fresh")
    client.force_login(make_user(is_superuser=True))

    listed = client.get("/api/v1/competitions/cup/operations").json()["workers"]

    assert [(one["name"], one["protocol"], one["is_old"]) for one in listed] == [
        ("dusty", 1, True),
        ("fresh", 2, False),
    ]
    assert client.get("/operations/").text.count("It runs an older Ringside") == 1


def test_a_failed_match_backs_off_and_then_prefers_another_worker(stage, monkeypatch):
    first, second = Caller("first"), Caller("second")
    [match] = match_ids(stage, 1)
    first.fail(first.claim(match))
    assert match not in [message[1] for message in tick()]

    shift_clock(monkeypatch, 3)
    Match.objects.update(offered_at=None)
    assert match in [message[1] for message in tick()]
    assert first.claim(match) is None
    assert second.claim(match)


def test_a_failed_match_is_offered_to_the_queue_of_a_worker_that_has_not_failed_it(stage, monkeypatch):
    large, small = Caller("large", slots=8), Caller("small", old=True)
    [match] = match_ids(stage, 1)
    large.fail(large.claim(match))
    shift_clock(monkeypatch, 3)

    assert tick()[0][1:3] == (match, small.queue)


def test_one_worker_that_fails_at_once_costs_no_match_and_is_suspended(stage, monkeypatch):
    bad, good = Caller("bad"), Caller("good")
    for _ in range(60):
        for _, match, _, _ in tick():
            if order := bad.claim(match):
                bad.fail(order)
            elif order := good.claim(match):
                good.report(order)
        shift_clock(monkeypatch, 0.3)
        if not stage.matches.exclude(state="done").exists():
            break

    assert list(stage.matches.values_list("state", flat=True)) == ["done"] * 30
    assert [(line.name, line.is_suspended) for line in operations.workers(SYSTEM)] == [("bad", True), ("good", False)]


def test_broken_matches_suspend_nobody(stage):
    one, two = Caller("one"), Caller("two")
    for match in match_ids(stage, 6):
        for worker in (one, two, one):
            worker.fail(worker.claim(match))

    assert stage.matches.filter(state="failed").count() == 6
    assert Worker.objects.available().count() == 2


def test_matches_given_back_at_a_shutdown_are_not_held_against_the_worker(stage):
    stopped, other = Caller("stopped"), Caller("other")
    for match in match_ids(stage, 4):
        stopped.fail(stopped.claim(match), counts=False)
        other.report(other.claim(match))

    assert stopped.row.suspended_until is None


def test_a_suspended_worker_rests_then_tests_itself_and_comes_back(stage, monkeypatch):
    worker = Caller("shaky")
    [match] = match_ids(stage, 1)
    worker.fail(worker.claim(match), counts=False, unfit=True)
    status, body = worker.call(f"matches/{match}/claim")
    assert (status, orjson.loads(body)["rest_seconds"]) == (409, 2)
    assert worker.hello(probe_passed=True) == (204, b"")

    shift_clock(monkeypatch, 31)
    assert worker.hello() == (200, b'{"probe":true}')
    assert worker.claim(match) is None
    worker.hello(probe_passed=True)
    worker.fail(worker.claim(match), counts=False, unfit=True)

    shift_clock(monkeypatch, 31)
    assert worker.hello() == (204, b"")
    shift_clock(monkeypatch, 31)
    worker.hello(probe_passed=True)
    worker.report(worker.claim(match))
    assert (worker.row.strikes, worker.row.suspensions) == (0, 0)


def test_an_old_worker_cannot_test_itself_so_it_comes_back_after_its_pause(stage, monkeypatch):
    old, other = Caller("old", old=True), Caller("other")
    for match in match_ids(stage, 3):
        old.fail(old.claim(match))
        other.report(other.claim(match))
    assert old.row.suspended_until

    shift_clock(monkeypatch, 31)
    old.hello()

    assert old.claim(match_ids(stage, 4)[-1])


def test_a_failed_build_prefers_another_worker():
    first, second = Caller("first"), Caller("second")
    route = f"builds/{make_bot(ready=False).versions.get().public_id}/claim"
    attempt = orjson.loads(first.call(route)[1])["attempt"]
    first.call(f"build-attempts/{attempt}/fail", Failure(reason="It broke.").model_dump_json().encode())

    assert tick() == []
    assert (first.call(route)[0], second.call(route)[0]) == (409, 200)


def test_a_match_whose_order_cannot_be_written_fails_with_the_reason(stage):
    worker = Caller("worker-2")
    [match] = match_ids(stage, 1)
    Version.objects.update(program={"artifact": "nonsense"})

    assert [worker.claim(match) for _ in range(3)] == [None] * 3
    [failure] = operations.queue(SYSTEM, "cup").failures
    assert "could not prepare this match" in failure.reason


def test_a_dead_workers_lease_ends_although_the_clock_is_set_back(stage, monkeypatch):
    dead, alive = Caller("dead"), Caller("alive")
    first, second = match_ids(stage, 2)
    dead.claim(first)
    order = alive.claim(second)
    shift_clock(monkeypatch, -3600)
    for _ in range(3):
        tick()
        alive.hello()
        assert alive.call(f"attempts/{order.attempt}/renew")[0] == 204
        shift_clock(monkeypatch, 11)
    lifecycle.expire_leases()

    assert list(Attempt.objects.order_by("pk").values_list("state", flat=True)) == ["lost", "running"]
    assert [worker.name for worker in Worker.objects.alive()] == ["alive"]


def test_a_back_off_ends_although_the_clock_is_set_back(stage, monkeypatch):
    worker = Caller("only")
    [match] = match_ids(stage, 1)
    worker.fail(worker.claim(match))
    shift_clock(monkeypatch, -3600)

    assert tick()[0][1] == match


def test_the_token_of_the_sites_own_worker_cannot_be_revoked_or_imitated(client):
    worker_commands.renew_local_worker_token(SYSTEM)
    client.force_login(make_user(is_superuser=True))

    with pytest.raises(Invalid, match="own worker needs this token"):
        worker_commands.revoke_worker_token(SYSTEM, WorkerToken.objects.get().public_id)
    with pytest.raises(Invalid, match="Choose another"):
        worker_commands.create_worker_token(SYSTEM, "This machine")
    assert "/revoke/" not in client.get("/operations/").text
