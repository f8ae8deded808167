"""Short matches travel together, and each still has its own attempt, lease and fate."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orchestrator.access import SYSTEM
from orchestrator.commands.competitions import set_paused
from orchestrator.competitions.scope import scope_of
from orchestrator.matches import corrections, leases, lifecycle, tallies
from orchestrator.matches.offers import NORMAL, URGENT, Offers
from orchestrator.models import Attempt, Match, Stage
from orchestrator.reads import matches, operations
from tests.factories import claim, make_bot, make_competition, report, tick
from tests.orchestrator.matches.test_tallies import stored
from tests.support.workers import Caller, shift_clock, without_workers
from workers.contract import BUILD_TASK

pytestmark = pytest.mark.django_db
FIELD = ["a", "b", "c", "d", "e"]


def stage_of(seconds=0.09, rounds=12, name="Cup", **settings):
    """Its first four matches took this long."""
    stage = make_competition(FIELD, rounds=rounds, name=name, **settings)
    for match in stage.matches.order_by("pk")[:4]:
        report(claim(match), (1, 2))
    Attempt.objects.filter(match__stage=stage).update(seconds=seconds)
    return without_workers(stage)


def batches(sent=None):
    return [message[1].split(",") for message in (tick() if sent is None else sent)]


def states(ids):
    return [Match.objects.get(public_id=one).state for one in ids]


@pytest.fixture
def claimed():
    """A worker, the ids of its batch, and their orders."""
    stage_of()
    worker = Caller("lab")
    ids = batches()[0]
    return worker, ids, worker.claim_batch(ids)


@pytest.mark.parametrize(("seconds", "size"), [(0.01, 32), (0.09, 16), (0.35, 4), (0.8, 1), (60, 1), (None, 1)])
def test_a_batch_holds_about_a_second_and_a_half_of_play(seconds, size):
    stage_of(seconds)
    Caller("lab")

    assert list(map(len, batches())) == [size, size]


def test_batches_shrink_to_single_matches_so_that_every_slot_has_work_to_the_end():
    stage = stage_of(rounds=4)
    Caller("lab", slots=4)
    offers = Offers(lambda *message: sent.append(message))
    sent = []

    for _ in range(4):
        offers.top_up([stage])
        Match.objects.exclude(offered_at=None).update(state="running", offered_at=None)

    sizes = list(map(len, batches(sent)))
    assert sum(sizes) == 36
    assert sizes == sorted(sizes, reverse=True)
    assert (sizes[0], sizes[-8:]) == (4, [1] * 8)


def test_a_batch_takes_one_place_in_the_window():
    stage = stage_of()
    worker = Caller("lab")
    sent = []
    offers = Offers(lambda *message: sent.append(message))
    offers.top_up([stage])
    offers.top_up([stage])
    assert len(sent) == 2
    assert offers.well_stocked

    worker.claim_batch(batches(sent)[0])
    offers.top_up([stage])

    assert len(sent) > 2


def test_an_older_worker_beside_a_new_one_is_offered_single_matches():
    stage_of()
    old = Caller("old", old=True)
    new = Caller("new")

    sizes = {(queue, len(ids.split(","))) for _, ids, queue, _ in tick()}

    assert sizes == {(old.queue, 1), (new.queue, 16)}


def test_competitions_take_turns_and_a_build_goes_first():
    quick = stage_of(name="Quick")
    slow = stage_of(60, name="Slow")
    make_bot(ready=False)
    Caller("lab", slots=3)

    build, *rest = tick()

    assert (build[0], build[3]) == (BUILD_TASK, URGENT)
    assert {message[3] for message in rest} == {NORMAL}
    turns = [Match.objects.get(public_id=ids[0]).stage for ids in batches(rest)]
    assert turns[:4] in ([quick, slow] * 2, [slow, quick] * 2)


def test_a_batch_is_counted_once_however_often_it_is_claimed_or_reported(claimed):
    worker, ids, orders = claimed
    stage = Stage.objects.get()

    assert len({order.attempt for order in orders}) == 16
    assert worker.claim_batch(ids) == []
    worker.report_batch(orders)
    worker.report_batch(orders)

    done = stage.matches.filter(state="done").order_by("pk")
    assert list(done.values_list("feed_position", flat=True)) == list(range(1, 21))
    assert list(stage.round_set.order_by("number").values_list("done", flat=True)[:3]) == [10, 10, 0]
    assert {match.accepted.seconds for match in done[4:]} == {0.05}
    incremental = stored(stage)
    tallies.rebuild(stage)
    assert incremental == stored(stage)


def test_each_match_of_a_batch_gets_its_own_result(claimed):
    worker, ids, orders = claimed
    ranks = [(1, 2), (2, 1), (1, 1), (2, 1)]

    worker.report_batch(orders[:4], ranks=ranks)

    assert [tuple(Match.objects.get(public_id=one).seats.values_list("rank", flat=True)) for one in ids[:4]] == ranks


def test_a_larger_batch_takes_no_more_statements():
    stage = stage_of()
    worker = Caller("lab")

    def statements(round_number, size):
        ids = list(stage.matches.filter(round__number=round_number).values_list("public_id", flat=True)[:size])
        with CaptureQueriesContext(connection) as queries:
            worker.report_batch(worker.claim_batch(ids))
        assert states(ids) == ["done"] * size
        return len(queries)

    assert statements(2, size=2) == statements(3, size=10)


def test_a_crash_in_mid_batch_loses_and_doubles_nothing_and_charges_no_match_that_waited(claimed, monkeypatch):
    worker, ids, orders = claimed
    worker.report_batch(orders[:3])
    assert worker.call(f"attempts/{orders[3].attempt}/renew")[0] == 204

    shift_clock(monkeypatch, leases.lease_seconds() + 1)
    lifecycle.expire_leases()
    worker.report_batch(orders)

    batch = Match.objects.filter(public_id__in=ids).order_by("pk")
    assert states(ids) == ["done"] * 3 + ["ready"] * 13
    assert [(match.lost_leases, match.host_failures) for match in batch[3:]] == [(1, 0)] + [(0, 0)] * 12
    assert not batch.filter(state="ready", seats__rank__isnull=False).exists()

    Match.objects.update(offered_at=None)
    other = Caller("other", slots=7)
    again = batches()[:13]
    assert again == [[one] for one in ids[3:]], "a match that kills its worker must do so alone, to be charged"
    for alone in again:
        other.report_batch(other.claim_batch(alone))
    assert [match.attempts.filter(state="reported").count() for match in batch] == [1] * 16
    assert sum(Stage.objects.get().round_set.values_list("done", flat=True)) == 20


def test_a_site_that_crashes_while_it_writes_a_batch_keeps_none_of_it_and_takes_it_again(claimed, monkeypatch):
    worker, ids, orders = claimed
    before = stored(Stage.objects.get())

    with monkeypatch.context() as patch:
        patch.setattr(tallies.Changes, "save", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            worker.report_batch(orders)

    assert (states(ids), stored(Stage.objects.get())) == (["running"] * 16, before)
    worker.report_batch(orders)
    assert states(ids) == ["done"] * 16


def test_what_is_given_back_unplayed_is_offered_again_at_once_and_uncharged(claimed):
    worker, ids, orders = claimed

    worker.report_batch(orders[:13], unplayed=orders[14:])

    assert states(ids[12:]) == ["done", "running", "ready", "ready"]
    assert not Match.objects.exclude(host_failures=0, lost_leases=0).exists()
    assert operations.failed_attempts(SYSTEM, "cup") == []
    Match.objects.update(offered_at=None)
    assert batches() == [[ids[14]], [ids[15]]]


def test_a_void_or_a_malformed_result_in_mid_batch_spoils_only_its_own_match(claimed):
    worker, ids, orders = claimed
    corrections.void(Match.objects.filter(public_id=ids[1]), None)

    worker.report_batch(orders[:4], ranks=[(1, 2), (1, 2), (1, 2, 3), (1, 2)])

    assert states(ids[:4]) == ["done", "void", "ready", "done"]
    assert Match.objects.get(public_id=ids[1]).accepted is None
    assert "does not rank" in Attempt.objects.get(public_id=orders[2].attempt).error


def test_a_pause_lets_a_claimed_batch_report_and_keeps_an_offered_one_from_starting():
    stage_of()
    worker = Caller("lab")
    first, second = batches()
    orders = worker.claim_batch(first)

    set_paused(SYSTEM, "cup", True)
    worker.report_batch(orders)

    assert worker.claim_batch(second) == []
    assert states([*first, *second]) == ["done"] * 16 + ["ready"] * 16
    assert not Match.objects.exclude(offered_at=None).exists()


def test_another_worker_can_neither_report_nor_give_back_a_batch(claimed):
    _, ids, orders = claimed

    Caller("other").report_batch(orders[:8], unplayed=orders[8:])

    assert states(ids) == ["running"] * 16


def test_a_batch_fills_one_slot_and_shows_one_match_as_playing(claimed):
    worker, ids, orders = claimed

    def shown():
        [lab] = [line for line in operations.workers(SYSTEM) if line.name == "lab"]
        return lab.busy, [line.id for line in matches.running(scope_of(SYSTEM, "cup", 1), 50)]

    assert shown() == (1, [ids[0]])
    worker.report_batch(orders[:5])
    worker.call(f"attempts/{orders[5].attempt}/renew")
    assert shown() == (1, [ids[5]])
