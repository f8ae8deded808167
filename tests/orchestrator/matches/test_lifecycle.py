from datetime import timedelta

import pytest
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.commands.competitions import set_paused
from orchestrator.commands.workers import revoke_worker_token
from orchestrator.infra import storage
from orchestrator.matches import corrections, leases, lifecycle
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Attempt, EntryTally, Match
from tests.factories import claim, make_competition, make_worker, play, play_all, report, tick

pytestmark = pytest.mark.django_db


@pytest.fixture
def stage():
    return make_competition(rounds=2)


@pytest.fixture
def match(stage):
    return stage.matches.order_by("pk").first()


def lose_leases():
    Attempt.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    lifecycle.expire_leases()


def state(match):
    return Match.objects.get(pk=match.pk).state


def ranks(match):
    return [seat.rank for seat in match.seats.all()]


def games_counted():
    return sum(EntryTally.objects.values_list("games", flat=True)) // 2


def only(match):
    return Match.objects.filter(pk=match.pk)


def test_a_round_robin_plays_to_its_end(stage):
    assert play_all() == 6

    stage.refresh_from_db()
    assert stage.state == "finished"
    assert sorted(stage.matches.values_list("feed_position", flat=True)) == [1, 2, 3, 4, 5, 6]


def test_a_duplicate_message_finds_nothing_to_claim(match):
    assert claim(match, "a") is not None
    assert claim(match, "b") is None


def test_a_late_report_from_a_lost_worker_changes_nothing(match):
    first = claim(match, "a")
    lose_leases()
    report(claim(match, "b"), (1, 2), "b")

    with pytest.raises(StaleAttempt):
        report(first, (2, 1), "a")

    assert ranks(match) == [1, 2]
    assert games_counted() == 1


def test_a_repeated_report_counts_once(match):
    order = claim(match)
    report(order, (1, 2))
    report(order, (2, 1))

    assert ranks(match) == [1, 2]
    assert games_counted() == 1


def test_a_worker_cannot_report_on_the_attempt_of_another(match):
    order = claim(match, "a")

    with pytest.raises(StaleAttempt):
        report(order, (1, 2), "b")


def test_a_renewed_lease_does_not_expire(match):
    order = claim(match)
    Attempt.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.renew(Attempt, make_worker(), order.attempt)
    lifecycle.expire_leases()

    assert state(match) == "running"


def test_the_third_host_failure_fails_the_match_and_blames_no_bot(stage, match):
    for expected in ("ready", "ready", "failed"):
        lifecycle.fail(make_worker(), claim(match).attempt, "The sandbox did not start.")
        assert state(match) == expected
    play_all()

    stage.refresh_from_db()
    assert ranks(match) == [None, None]
    assert stage.state == "running"


def test_a_full_disk_is_retried_without_limit(match):
    for _ in range(leases.HOST_FAILURES + 1):
        lifecycle.fail(make_worker(), claim(match).attempt, "The disk is full.", counts=False)

    assert state(match) == "ready"


def test_revoking_a_token_frees_its_matches_at_once(match):
    claim(match)
    revoke_worker_token(SYSTEM, make_worker().token.public_id)
    lifecycle.expire_leases()

    assert state(match) == "ready"


def test_a_paused_competition_starts_nothing(match):
    set_paused(SYSTEM, "cup", True)
    assert claim(match) is None

    set_paused(SYSTEM, "cup", False)
    assert claim(match) is not None


def test_a_report_with_the_wrong_number_of_seats_is_refused(match):
    with pytest.raises(ValueError, match="2 seats"):
        report(claim(match), (1, 2, 3))

    assert state(match) == "running"


def test_a_result_keeps_its_replay_and_private_logs(match):
    play(match, (1, 2), seats=[{"log": "mine"}, {"fault": "illegal", "detail": "sent \0"}], replay=b"frames")

    assert storage.load_replay(match.accepted.public_id) == b"frames"
    assert [seat.log for seat in storage.load_logs(match.accepted.public_id)] == ["mine", ""]
    assert [seat.fault for seat in match.seats.all()] == ["", "illegal"]


def test_voiding_a_running_match_refuses_its_report(match):
    order = claim(match)
    corrections.void(only(match), None)

    with pytest.raises(StaleAttempt):
        report(order, (1, 2))
    assert state(match) == "void"


def test_a_voided_result_counts_again_when_restored(match):
    play(match, (2, 1))
    corrections.void(only(match), None)
    assert games_counted() == 0

    corrections.restore(only(match))
    assert (state(match), ranks(match), games_counted()) == ("done", [2, 1], 1)


def test_a_rerun_replaces_the_result_and_can_be_undone(match):
    play(match, (2, 1))
    first = match.accepted
    corrections.rerun(only(match))
    tick()
    play(match, (1, 2))
    assert (ranks(match), games_counted()) == ([1, 2], 1)

    corrections.reinstate(Attempt.objects.filter(pk=first.pk))
    assert (ranks(match), games_counted()) == ([2, 1], 1)


def test_a_worker_may_fetch_only_what_its_running_attempts_name(match):
    order = claim(match, "a")
    artifact = order.seats[0].program.artifact
    assert leases.may_fetch(make_worker("a"), artifact)
    assert not leases.may_fetch(make_worker("b"), artifact)
    assert not leases.may_fetch(make_worker("a"), match.seats.first().version.source)

    report(order, (1, 2), "a")
    assert not leases.may_fetch(make_worker("a"), artifact)
