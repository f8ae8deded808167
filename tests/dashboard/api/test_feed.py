import gzip
import threading
from random import Random

import pytest
from django.db import connection

from orchestrator.competitions import embargo
from orchestrator.matches import corrections
from orchestrator.models import Competition, Match, Round
from tests.factories import claim, make_competition, make_user, make_worker, play, play_all, report, tick
from tests.support.api import Api

FEED = "/competitions/cup/results"


class Mirror:
    """Follows the feed as its documentation says to."""

    def __init__(self, limit=100):
        self.api, self.limit, self.cursor, self.results = Api(), limit, "", {}

    def catch_up(self):
        """Returns what was new."""
        seen = []
        while True:
            page = self.api.get(FEED, cursor=self.cursor, limit=self.limit)
            self.cursor = page["cursor"]
            for item in page["items"]:
                seen.append(item)
                self.results.pop(item["id"], None)
                if item["counts"]:
                    self.results[item["id"]] = [seat["rank"] for seat in item["seats"]]
            if not page["more"]:
                return seen


def truth():
    done = Match.objects.filter(state="done", round__released=True).prefetch_related("seats")
    return {match.public_id: [seat.rank for seat in match.seats.all()] for match in done}


@pytest.mark.django_db
def test_results_come_in_the_order_that_they_arrived_and_only_once():
    make_competition()
    first, third, second = (
        Match.objects.filter(round__number=1, seats__bot__name=one).filter(seats__bot__name=other).get()
        for one, other in [("alice", "bob"), ("bob", "carol"), ("alice", "carol")]
    )
    mirror = Mirror(limit=1)
    assert mirror.catch_up() == []

    play(third)
    play(first)
    assert [item["id"] for item in mirror.catch_up()] == [third.public_id, first.public_id]
    assert mirror.catch_up() == []
    play(second)

    (item,) = mirror.catch_up()
    assert (item["id"], item["round"], item["map"], item["ending"]) == (
        second.public_id,
        1,
        "map1",
        "alice came first.",
    )
    assert {(seat["name"], seat["rank"], seat["fault"]) for seat in item["seats"]} == {
        ("alice", 1, None),
        ("carol", 2, None),
    }
    assert b'"frames"' in gzip.decompress(mirror.api.get(item["replay_url"].partition("/api/v1")[2]))
    assert mirror.api.get(f"/competitions/cup/maps/{item['map_id']}")["text"] == second.map.text


@pytest.mark.django_db
def test_a_void_its_undo_and_a_rerun_each_come_as_a_correction():
    make_competition(("alice", "bob"), rounds=1)
    match, mirror = Match.objects.get(), Mirror()
    play(match, (1, 2))
    mirror.catch_up()

    for ruling, counts in [(lambda rows: corrections.void(rows, None), False), (corrections.restore, True)]:
        ruling(Match.objects.all())
        assert [item["counts"] for item in mirror.catch_up()] == [counts]
    corrections.rerun(Match.objects.all())
    mirror.catch_up()
    assert mirror.results == {}
    play_all((2, 1))
    mirror.catch_up()

    assert mirror.results == {match.public_id: [2, 1]}


@pytest.mark.django_db
def test_a_hidden_round_leaves_no_trace_until_it_is_released_after_later_results():
    organiser = make_user(is_organiser=True)
    make_competition(organiser=organiser, hidden=True)
    embargo.release(Round.objects.get(number=2))
    mirror = Mirror()
    play_all()

    assert {item["round"] for item in mirror.catch_up()} == {2}
    assert mirror.cursor == "3"
    assert Api(organiser).get(FEED) == Api().get(FEED)
    embargo.release(Round.objects.get(number=1))
    assert [item["round"] for item in mirror.catch_up()] == [1, 1, 1]


@pytest.mark.django_db
def test_a_cursor_from_before_a_restore_is_refused_rather_than_left_to_miss_results():
    make_competition()

    status, message = Api().refusal("get", f"{FEED}?cursor=7")

    assert status == 400
    assert "ahead of this feed" in message


@pytest.mark.django_db
def test_a_private_competition_has_no_feed_for_strangers():
    make_competition()
    Competition.objects.update(is_public=False)

    assert Api(make_user()).refusal("get", FEED) == Api().refusal("get", "/competitions/missing/results")


@pytest.mark.django_db
def test_a_page_takes_the_same_queries_however_long_it_is(django_assert_num_queries):
    make_competition()
    play_all()

    with django_assert_num_queries(2):
        assert len(Api().get(FEED)["items"]) == 6


@pytest.mark.django_db(transaction=True)
def test_a_reader_misses_nothing_while_results_rulings_and_a_release_race():
    make_competition([f"bot{letter}" for letter in "abcdef"], rounds=3, hidden=True)
    tick()
    for number in (1, 3):
        embargo.release(Round.objects.get(number=number))
    make_worker()
    orders = [claim(match) for match in Match.objects.order_by("pk")]
    assert len(orders) == 45
    Random(1).shuffle(orders)
    failures, mirror, deliveries = [], Mirror(limit=3), []

    def reporter(share):
        for order in share:
            report(order, (1, 2) if order.seed % 2 else (2, 1))

    def organiser():
        random = Random(2)
        for step in range(12):
            if ids := list(Match.objects.filter(state="done").values_list("pk", flat=True)):
                corrections.void(chosen := Match.objects.filter(pk=random.choice(ids)), None)
                if step % 2:
                    corrections.restore(chosen)
            if step == 6:
                embargo.release(Round.objects.get(number=2))

    def run(work, *arguments):
        try:
            work(*arguments)
        except Exception as error:
            failures.append(error)
        finally:
            connection.close()

    jobs = [*((reporter, orders[start::4]) for start in range(4)), (organiser,)]
    threads = [threading.Thread(target=run, args=job) for job in jobs]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        deliveries += mirror.catch_up()
    deliveries += mirror.catch_up()

    assert failures == []
    assert len(truth()) >= 39
    assert mirror.results == truth()
    assert all(seat["rank"] for item in deliveries if item["counts"] for seat in item["seats"])
