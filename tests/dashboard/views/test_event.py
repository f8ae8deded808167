import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from orchestrator import worker_api
from orchestrator.infra import health
from orchestrator.matches import lifecycle
from orchestrator.models import Attempt, Competition, Match, Round, Ruling, Stage, Worker, WorkerToken
from tests.events import in_an_hour
from tests.factories import claim, make_competition, make_user, make_worker, play_all
from tests.support.visits import words

pytestmark = pytest.mark.django_db

MANAGE = "/c/cup/manage"


@pytest.fixture(autouse=True)
def _as_administrator(client):
    client.force_login(make_user("host", is_superuser=True))


@pytest.fixture
def running_site(monkeypatch):
    monkeypatch.setattr(health, "redis_is_up", lambda: True)
    monkeypatch.setattr(health, "coordinator_is_alive", lambda: True)


def test_a_deadline_is_typed_in_the_organisers_zone_and_other_formats_fields_are_dropped(client):
    make_competition(start=False)
    client.cookies["zone"] = "America/New_York"
    typed = {"format": "double-elimination", "rounds": 9, "best_of": 3, "take": 2, "deadline": "2099-01-01T19:00"}

    client.post(f"{MANAGE}/stages/new/", typed)

    stage = Stage.objects.get(number=2)
    assert (stage.name, stage.rounds, stage.best_of) == ("Double elimination", None, 3)
    assert stage.deadline == datetime(2099, 1, 2, tzinfo=UTC)
    assert 'value="2099-01-01T19:00"' in client.get(f"{MANAGE}/stages/2/").text


@pytest.mark.parametrize("page", ["rulings", "audit"])
def test_the_record_gives_a_deadline_in_the_readers_zone(client, page):
    make_competition(start=False)
    client.cookies["zone"] = "America/New_York"
    typed = {"format": "round-robin", "name": "<b>2020-13-45 00:00 UTC", "deadline": "2099-01-01T19:00"}
    client.post(f"{MANAGE}/stages/1/", typed)

    recorded = words(client.get(f"{MANAGE}/{page}/"))

    assert "deadline of <b>2020-13-45 00:00 UTC to 1 Jan 2099, 19:00 EST" in recorded


def test_a_second_stage_of_one_format_gets_a_name_of_its_own_which_follows_its_format(client):
    make_competition(start=False)

    def names_after(page, **typed):
        client.post(f"{MANAGE}/stages/{page}/", typed)
        return list(Stage.objects.order_by("number").values_list("name", flat=True))

    assert names_after("new", format="round-robin") == ["Round robin", "Round robin 2"]
    assert names_after(1, format="round-robin") == ["Round robin", "Round robin 2"]
    assert 'value="Round robin 2"' not in client.get(f"{MANAGE}/stages/2/").text
    assert names_after(2, format="swiss") == ["Round robin", "Swiss"]


def test_saving_a_stage_unchanged_does_not_move_its_deadline(client):
    stage = make_competition(start=False, deadline=in_an_hour())

    client.post(f"{MANAGE}/stages/1/", {"format": "round-robin", "deadline": f"{stage.deadline:%Y-%m-%dT%H:%M}"})

    assert (Stage.objects.get().deadline, Stage.objects.get().rounds) == (stage.deadline, None)
    assert not Ruling.objects.exists()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"deadline": "2020-01-01T00:00"}, "in the past"),
        ({"deadline": "9999-12-31T23:59"}, "Check the year"),
        ({"deadline": "2099-01-02T00:00", "starts_at": "2099-01-01T00:00"}, "start before its deadline"),
        ({"rounds": "0"}, "greater than or equal to 1"),
    ],
)
def test_a_refused_stage_comes_back_with_the_cause_and_nothing_changed(client, typed, message):
    make_competition(start=False)

    page = client.post(f"{MANAGE}/stages/1/", {"format": "round-robin", "name": "Typed name", **typed}).text

    assert message in page
    assert 'value="Typed name"' in page
    assert Stage.objects.get().name == "Round robin"


def test_a_release_sent_twice_releases_one_round_and_returns_only_to_this_site(client):
    make_competition(hidden=True)

    home = client.post(f"{MANAGE}/release/1/", {"through": 1, "next": "/c/cup/present/"})
    away = client.post(f"{MANAGE}/release/1/", {"through": 1, "next": "//example.org/"})

    assert (home.url, away.url) == ("/c/cup/present/", f"{MANAGE}/release/")
    assert list(Round.objects.values_list("released", flat=True)) == [True, False]


@pytest.mark.usefixtures("running_site")
def test_operations_says_why_each_match_waits(client):
    make_competition(learning=True)

    def page():
        return client.get(f"{MANAGE}/operations/").text

    assert "Waiting for a free slot." in page()
    assert "Waiting for bob to finish round 1 and alice to finish round 1, and learn from it." in page()
    Worker.objects.update(problem="Its disk is full.")
    assert "worker takes no work: Its disk is full." in page()
    Worker.objects.update(abilities={"game:planet-wars": "1"})
    assert "No worker has python." in page()
    Worker.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    assert "No worker is connected." in page()
    assert "Silent" in page()
    client.post(f"{MANAGE}/operations/pause/", {"paused": "yes"})
    assert "The competition is paused." in page()


def test_a_failed_match_is_shown_with_its_error_and_a_way_to_rerun_it(client):
    make_competition()
    for _ in range(3):
        lifecycle.fail(make_worker(), claim(Match.objects.earliest("pk")).attempt, "No <b>sandbox</b>.")

    page = client.get(f"{MANAGE}/operations/").text
    assert "No &lt;b&gt;sandbox" in page
    assert "Redis cannot be reached" in page
    rerun = re.search(r'href="([^"]+)">Rerun them', page)[1].replace("&amp;", "&")
    assert "Rerun 1 match that failed" in client.get(rerun).text
    assert "required" in client.post(rerun, {"reason": ""}).text
    assert Match.objects.filter(state="failed").exists()

    client.post(rerun, {"reason": "Mended."})

    assert play_all() == 6


def test_the_join_command_holds_a_token_that_works_until_it_is_revoked(client, settings):
    settings.WORKER_BROKER_URL = "redis://:pass word@site:6390"

    page = client.post("/operations/", {"name": "Lab"}).text

    words = shlex.split(re.search(r'id="join-command"[^>]*>([^<]+)', page)[1].replace("&#x27;", "'"))
    assert words[:4] == ["ringside", "worker", f"--server={settings.SITE_URL}", "--broker=redis://:pass word@site:6390"]
    secret = words[4].removeprefix("--token=")
    assert worker_api.answer("POST", "goodbye", secret, "lab-1", b"")[0] == 204
    assert secret not in client.get("/operations/").text
    client.post(f"/operations/tokens/{WorkerToken.objects.get().public_id}/revoke/")
    assert worker_api.answer("POST", "goodbye", secret, "lab-1", b"")[0] == 401


def test_a_policy_that_would_delete_files_at_once_asks_first(client):
    make_competition(rounds=1)
    play_all()
    Attempt.objects.update(ended_at=timezone.now() - timedelta(days=10))

    page = client.post(f"{MANAGE}/archive/pruning/", {"replays_days": 7}).text

    assert "This deletes 3 replays" in page
    assert Competition.objects.get().keep_replays_days is None
    confirmed = re.search(r'name="confirmed" value="([^"]+)"', page)[1]
    client.post(f"{MANAGE}/archive/pruning/", {"replays_days": 7, "confirmed": confirmed})
    assert Competition.objects.get().keep_replays_days == 7
