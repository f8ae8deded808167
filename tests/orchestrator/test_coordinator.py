"""One bad row, or a Redis that does not answer, stops nothing else."""

import socket
import threading
from types import SimpleNamespace

import pytest

from orchestrator import coordinator
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.competitions import enforcement
from orchestrator.matches.offers import Offers
from orchestrator.models import Bot, Competition, Match, Ruling, SetAside, Stage, StrengthTest, Version
from orchestrator.reads import operations
from tests.factories import build, claim, make_bot, make_competition, make_user
from tests.support.workers import shift_clock

pytestmark = pytest.mark.django_db


def one_pass():
    """Returns the errors."""
    return coordinator.tick(Offers(lambda *_: None))


def titles():
    return [line.title for line in operations.set_aside(SYSTEM)]


def built_but_untried(name):
    bot = make_bot(name, ready=False)
    build(bot.versions.get())
    return bot


def test_a_version_whose_game_has_gone_is_set_aside_and_shown_and_others_get_their_trials(client, monkeypatch):
    orphan, other = built_but_untried("orphan"), built_but_untried("other")
    Bot.objects.filter(pk=orphan.pk).update(game="gone")
    client.force_login(make_user(is_superuser=True))

    assert len(one_pass()) == 1
    for house in Version.objects.filter(state="queued"):
        build(house)
    one_pass()

    assert other.versions.get().trial
    assert titles() == ["Trying orphan v1"]
    assert "Trying orphan v1" in client.get("/operations/").text
    assert client.get("/healthz/work").status_code == 503

    Bot.objects.filter(pk=orphan.pk).update(game="planet-wars")
    shift_clock(monkeypatch, 5)
    one_pass()

    assert orphan.versions.get().trial
    assert client.get("/healthz/work").status_code == 200


def test_a_bad_row_is_tried_less_and_less_often_and_is_forgotten_when_it_goes(monkeypatch):
    Bot.objects.filter(pk=built_but_untried("orphan").pk).update(game="gone")
    for _ in range(20):
        one_pass()
        shift_clock(monkeypatch, 1)
    assert 2 <= SetAside.objects.get().failures <= 6

    Version.objects.update(state="failed")
    one_pass()

    assert titles() == []


def test_a_bad_strength_test_does_not_stop_the_next():
    versions = [make_bot().current for _ in range(3)]
    bad, good = (
        StrengthTest.objects.create(new=new, old=versions[2], elo0=0, elo1=10, max_games=4) for new in versions[:2]
    )
    Bot.objects.filter(pk=bad.new.bot_id).update(game="gone")

    one_pass()

    assert good.matches.exists()
    assert titles() == [f"Running the strength test of {bad}"]


def test_a_stage_that_cannot_start_does_not_stop_the_next_and_is_shown_only_to_its_organisers():
    owner, stranger = make_user(is_organiser=True), make_user(is_organiser=True)
    bad = make_competition(name="Bad", organiser=owner, start=False)
    good = make_competition(name="Good", start=False)
    Stage.objects.update(starts_at=bad.competition.created_at)
    Competition.objects.filter(slug="bad").update(game="gone")

    one_pass()
    one_pass()

    assert good.matches.exists()
    assert [line.competition for line in operations.set_aside(viewer_of(owner), "bad")] == ["Bad"]
    assert operations.set_aside(viewer_of(stranger)) == []


def test_limits_that_cannot_be_read_stop_only_their_own_offers(client):
    bad, good = make_competition(name="Bad"), make_competition(name="Good")
    broken, sound = make_bot("broken", ready=False), make_bot("sound", ready=False)
    Competition.objects.filter(slug="bad").update(limits={"memory_mb": "lots"})
    Stage.objects.filter(pk=bad.pk).update(terms=None)  # As release 0.1.0 left it.
    broken.versions.update(limits={"memory_mb": "lots"})
    Match.objects.update(offered_at=None)

    one_pass()

    assert set(Match.objects.exclude(offered_at=None).values_list("stage", flat=True)) == {good.pk}
    assert sound.versions.get().offered_at
    assert titles() == [f"Pinning the stage {bad}", f"Offering the matches of {bad}", "Offering broken v1"]
    client.force_login(make_user(is_superuser=True))
    assert len(client.get("/api/v1/competitions/bad/operations").json()["set_aside"]) == 3


def test_a_ruling_that_cannot_be_applied_does_not_stop_the_next():
    competition = make_competition().competition
    bad, _ = (
        Ruling.objects.create(competition=competition, kind="void", summary=summary, details=details, applied=False)
        for summary, details in (("Bad", {"voided": 7}), ("Good", {"voided": []}))
    )

    one_pass()

    assert enforcement.unapplied() == [bad]
    assert titles() == ["Applying the ruling Bad"]


def test_leases_still_expire_while_redis_accepts_connections_and_never_answers(settings, monkeypatch):
    match = make_competition(rounds=10).matches.first()
    claim(match)
    settings.LEASE_SECONDS = 1
    monkeypatch.setattr(coordinator.health, "REDIS_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.BROKER_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        offers = Offers(coordinator.celery_sender())
        Match.objects.update(offered_at=None)
        assert coordinator.tick(offers)
        shift_clock(monkeypatch, 2)
        coordinator.tick(offers)

    assert Match.objects.get(pk=match.pk).state == "ready"


@pytest.mark.django_db(transaction=True)
def test_slow_passes_do_not_put_off_the_chores(monkeypatch):
    lengths = [4, 4, 0.25, 0.25]
    did_chores = []
    stop = threading.Event()

    def slow_pass(offers, with_chores, large):
        make_user()
        did_chores.append(with_chores)
        if len(did_chores) == len(lengths):
            stop.set()
        return []

    monkeypatch.setattr(coordinator, "tick", slow_pass)
    monkeypatch.setattr(coordinator, "time", SimpleNamespace(monotonic=lambda: sum(lengths[: len(did_chores)])))
    monkeypatch.setattr(coordinator, "PAUSE", 0)
    coordinator.run_forever(stop)

    assert did_chores == [True, True, True, False]
