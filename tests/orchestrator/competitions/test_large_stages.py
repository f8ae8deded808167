"""Large rounds are stored in pieces, planned beside the coordinator's pass, and warned about."""

import threading
from datetime import timedelta
from itertools import combinations

import pytest
from django.db.models import F
from django.urls import reverse

from orchestrator import coordinator
from orchestrator.access import SYSTEM
from orchestrator.commands import rulings
from orchestrator.commands import stages as commands
from orchestrator.competitions import large_stages, rounds, stages, workload
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.matches.offers import Offers
from orchestrator.models import Attempt, Match, PartialRound, SetAside, Snapshot, Stage
from orchestrator.reads import from_file
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.progress import progress
from tests.events import fresh
from tests.factories import claim, make_competition, make_user, play, play_all
from tests.support.api import Api
from tests.support.workers import shift_clock

pytestmark = pytest.mark.django_db
FIVE = ["alice", "bob", "carol", "dave", "erin"]


def schedule(stage):
    matches = stage.matches.order_by("round__number", "ordinal").prefetch_related("seats__bot")
    return [(m.round.number, m.ordinal, m.map.name, m.seed, [seat.bot.name for seat in m.seats.all()]) for m in matches]


def test_a_round_stored_in_pieces_is_the_round_that_would_be_stored_whole(monkeypatch):
    whole = make_competition(FIVE, name="Whole")
    play_all()
    monkeypatch.setattr(rounds, "PIECE", 4)
    stage = make_competition(FIVE)

    assert stage.matches.count() == 4
    assert progress(scope_of(SYSTEM, "cup")).total == 20
    assert play_all() == 20
    assert schedule(stage) == schedule(whole)
    assert fresh(stage).state == "finished"
    assert not PartialRound.objects.exists()


def test_nothing_is_learnt_from_a_round_until_all_of_its_pieces_have_been_played(monkeypatch):
    monkeypatch.setattr(rounds, "PIECE", 2)
    stage = make_competition(FIVE, learning=True, rounds=1)
    play_all(limit=4)

    assert not Snapshot.objects.filter(round_number=2).exists()
    play_all()
    met = {frozenset(names) for *_, names in schedule(stage)}
    assert met == set(map(frozenset, combinations(FIVE, 2)))
    assert Snapshot.objects.filter(round_number=2).count() == 5


def test_a_voided_map_and_its_undo_reach_the_pieces_that_came_later(monkeypatch):
    monkeypatch.setattr(rounds, "PIECE", 4)
    stage = make_competition(FIVE)
    ruling = rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map1"), "It is lopsided.")

    assert play_all() == 10
    assert stage.matches.filter(state="void").count() == 10
    rulings.undo_ruling(SYSTEM, "cup", ruling)
    assert play_all() == 10


def test_a_round_robin_that_cannot_finish_is_warned_about_before_it_starts(client, monkeypatch):
    organiser = make_user(is_organiser=True)
    stage = make_competition(FIVE, organiser=organiser, start=False, rounds=1000)
    client.force_login(organiser)
    assert workload.warning(stage) == ""

    monkeypatch.setattr(workload, "MANY_MATCHES", 9_999)
    words = "would play 10,000 matches: 1,000 rounds of 5 bots. A ladder"
    assert client.get(reverse("manage", args=["cup"])).text.count(words) == 2  # The notice, and the question.
    assert words in client.get(reverse("manage-stage", args=["cup", 1])).text
    api = Api(organiser)
    outlook = api.get("/competitions/cup/stages/1")
    assert (outlook["matches_due"], words in outlook["warning"]) == (10_000, True)
    assert words in api.do("post", "/competitions/cup/stages", rounds=1000)["warning"]
    commands.remove_stage(SYSTEM, "cup", 2)
    assert words in from_file.size_warnings(SYSTEM, "cup")[0]
    commands.start_stage(SYSTEM, "cup")
    assert from_file.size_warnings(SYSTEM, "cup") == []


def test_slow_matches_make_a_smaller_round_robin_too_large():
    stage = make_competition(FIVE, start=False, rounds=1000)
    play(make_competition(name="Earlier").matches.first())
    Attempt.objects.update(started_at=F("ended_at") - timedelta(minutes=5), seconds=None)
    assert "2 slots would need about 2\xa0weeks." in workload.warning(stage)

    # It spent all but a second of that waiting in its batch.
    Attempt.objects.update(seconds=1)
    assert workload.warning(stage) == ""


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(large_stages, "LARGE", 3)
    threads = large_stages.LargeStages()
    yield threads
    threads.close()


@pytest.mark.django_db(transaction=True)
def test_a_large_stage_that_is_slow_to_plan_holds_up_no_lease_and_no_other_competition(monkeypatch, large):
    slow = make_competition(FIVE, name="Slow")
    held = slow.matches.first()
    claim(held)
    small = make_competition(start=False)
    commands.start_stage(SYSTEM, "cup")
    shift_clock(monkeypatch, 60)
    may_end = threading.Event()
    begun = []
    advance = stages.advance

    def advance_slowly(stage):
        if stage == slow:
            begun.append(stage)
            assert may_end.wait(30)
        advance(stage)

    monkeypatch.setattr(stages, "advance", advance_slowly)
    try:
        for _ in range(2):
            assert coordinator.tick(Offers(lambda *_: None), large=large) == []
        assert Match.objects.get(pk=held.pk).state == "ready"
        assert small.matches.filter(state="ready").count() == 6
        assert len(begun) == 1
    finally:
        may_end.set()


@pytest.mark.django_db(transaction=True)
def test_a_large_stage_that_fails_is_set_aside_and_stays_so(monkeypatch, large):
    stage = make_competition(FIVE)
    Stage.objects.update(rounds=5, map_ids=[])

    coordinator.tick(Offers(lambda *_: None), large=large)
    large.close()
    coordinator.tick(Offers(lambda *_: None), large=large)

    assert [row.title for row in SetAside.objects.all()] == [f"Running the stage {stage}"]
