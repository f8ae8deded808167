from datetime import timedelta

import pytest
from django.utils import timezone

from orchestrator.infra import arrival, waiting_requests
from orchestrator.infra.waiting_requests import WaitingRequests, settled_until
from orchestrator.models import SiteProcess
from tests.events import fresh, in_an_hour, two_hours_pass
from tests.factories import make_competition, play_all
from tests.support.waiting import eventually

pytestmark = pytest.mark.django_db


@pytest.fixture
def process(monkeypatch):
    monkeypatch.setattr(waiting_requests, "ASK_EVERY", timedelta())
    process = WaitingRequests()
    process.answer()
    return process


def asked(moment, *processes):
    settled_until(moment)
    for process in processes:
        process.answer()
    return settled_until(moment)


def test_only_a_request_that_came_in_time_is_waited_for_in_any_process(process):
    other = WaitingRequests()
    other.answer()
    before = timezone.now()

    with other.one_more():
        after = timezone.now()
        assert before < arrival.time() <= after
        assert asked(before, process, other)
        assert not asked(after, process, other)

    assert asked(after, process, other)


def test_a_process_that_was_killed_is_given_up(process):
    moment = timezone.now()

    answers = [settled_until(moment) for _ in range(waiting_requests.MAX_UNANSWERED + 2)]

    assert answers.index(True) == waiting_requests.MAX_UNANSWERED + 1


def test_a_request_that_hangs_is_not_waited_for_for_ever(process, monkeypatch):
    with process.one_more():
        monkeypatch.setattr(waiting_requests, "MAX_WAIT", timedelta())

        assert asked(timezone.now(), process)


def test_a_ladder_does_not_close_while_a_punctual_request_may_be_waiting(process):
    ladder = make_competition(format="ladder", deadline=in_an_hour())
    two_hours_pass()
    SiteProcess.objects.update(settled_until=fresh(ladder).deadline - timedelta(seconds=1))

    play_all()
    assert fresh(ladder).state == "running"
    process.answer()
    play_all()

    assert fresh(ladder).state == "finished"


@pytest.mark.django_db(transaction=True)
def test_a_running_process_answers_by_itself_and_leaves_no_row_behind():
    process = WaitingRequests()
    process.start()
    try:
        moment = timezone.now()
        assert not settled_until(moment)
        eventually(lambda: settled_until(moment))
    finally:
        process.stop()

    assert not SiteProcess.objects.exists()
