from datetime import timedelta

import pytest
from django.db.models import F

from orchestrator.access import SYSTEM
from orchestrator.commands.competitions import set_paused
from orchestrator.matches.offers import NORMAL, URGENT, Offers
from orchestrator.models import Match, Version, Worker
from tests.factories import ABILITIES, claim, make_bot, make_competition, make_worker, tick
from workers.contract import BUILD_TASK, queue_for

pytestmark = pytest.mark.django_db


def offered():
    return Match.objects.exclude(offered_at=None).order_by("pk")


def age_offers(seconds):
    Match.objects.update(offered_at=F("offered_at") - timedelta(seconds=seconds))


def test_only_a_window_of_the_oldest_matches_is_on_offer():
    stage = make_competition(rounds=10)

    assert list(offered()) == list(stage.matches.order_by("pk")[:4])
    assert tick() == []


def test_an_offer_that_idle_workers_never_took_is_made_again():
    make_competition(rounds=10)
    age_offers(10)

    assert [message[1] for message in tick()] == [match.public_id for match in offered()]


def test_an_offer_waiting_behind_long_matches_is_not_repeated():
    make_competition(rounds=10)
    for match in list(offered()[:2]):
        claim(match)
    tick()
    age_offers(10)

    assert tick() == []


def test_a_match_goes_only_to_workers_that_have_its_languages():
    stage = make_competition(rounds=10)
    Match.objects.update(offered_at=None)
    java = stage.matches.order_by("pk").first()
    Match.objects.filter(pk__lte=java.pk + 9).update(needs="game:planet-wars,language:java")
    assert [message[1] for message in tick()] == [match.public_id for match in stage.matches.order_by("pk")[10:14]]

    make_worker("java", 1, {**ABILITIES, "language:java": "17"})
    _, public_id, queue, _ = tick()[0]
    assert (public_id, queue) == (java.public_id, queue_for([*ABILITIES, "language:java"]))


def test_two_competitions_take_turns():
    first, second = make_competition(name="One", rounds=10), make_competition(name="Two", rounds=10)
    Match.objects.update(offered_at=None)
    tick()

    assert (offered().filter(stage=first).count(), offered().filter(stage=second).count()) == (2, 2)


def test_builds_jump_the_queue_but_leave_a_tournament_half_of_the_slots():
    make_competition(rounds=10)
    Match.objects.update(offered_at=None)
    for _ in range(5):
        make_bot(ready=False)

    sent = tick()

    assert [(task == BUILD_TASK, priority) for task, _, _, priority in sent] == [(True, URGENT), *[(False, NORMAL)] * 3]
    assert tick() == []


def test_a_build_that_no_worker_can_do_does_not_hold_up_others():
    make_worker()
    Version.objects.filter(bot=make_bot(ready=False)).update(language="cobol")
    doable = make_bot(ready=False).versions.get()

    assert [message[1] for message in tick()] == [doable.public_id]


@pytest.mark.parametrize("trouble", [{"problem": "The disk is full."}, {"draining": True}, {"seen_at": None}])
def test_a_worker_in_trouble_is_offered_nothing(trouble):
    make_competition()
    Match.objects.update(offered_at=None)
    Worker.objects.update(**trouble)

    assert tick() == []


def test_a_paused_competition_offers_nothing():
    make_competition()
    Match.objects.update(offered_at=None)
    set_paused(SYSTEM, "cup", True)

    assert tick() == []


def test_the_coordinator_rests_longer_only_while_short_matches_leave_a_full_queue():
    stage = make_competition(rounds=8)
    Match.objects.update(offered_at=None)
    offers = Offers(lambda *_: None)

    def after_claiming(count):
        for match in list(offered()[:count]):
            claim(match)
        offers.top_up([stage])
        return offers.well_stocked

    assert not after_claiming(0)
    assert after_claiming(2)
    assert not after_claiming(1)
    assert not after_claiming(6)
