import re

import pytest
from django.urls import reverse

from dashboard.forms.competitions import LIMIT_LABELS
from dashboard.urls.manage import pages
from games.registry import find_game
from orchestrator.models import Bot, Competition, Entrant, Match, Ruling, Stage
from tests.events import add_stage
from tests.factories import claim, make_competition, make_ready, make_user, play_all, tick
from tests.support.visits import signed_in, upload, words
from workers.contract import Limits

pytestmark = pytest.mark.django_db

MAP = find_game("planet-wars").maps()[0]
NEW = {"name": "Spring Cup", "registration": "open", "is_public": "on", "bundled": [MAP.name]}
SETTINGS = {"name": "Cup", "registration": "open", "is_public": "on"}


@pytest.fixture
def olga():
    return make_user("olga", is_organiser=True)


@pytest.fixture
def browser(olga):
    return signed_in(olga)


def test_an_organiser_creates_starts_pauses_and_resumes_a_competition(browser):
    choices = {"generated": 2, "files": upload(MAP.text.encode(), "mine.txt"), "house_bots": ["rush", "random"]}
    browser.post("/competitions/new/", NEW | choices | {"rounds": 5, "learning": "on"})
    make_ready()
    stage = Stage.objects.get(competition__slug="spring-cup")
    assert (stage.rounds, stage.learning, stage.competition.maps.count()) == (5, True, 4)

    browser.post(reverse("manage-start", args=["spring-cup", 1]))
    browser.post(reverse("manage-pause", args=["spring-cup"]), {"paused": "yes"})
    assert play_all() == 0
    browser.post(reverse("manage-pause", args=["spring-cup"]), {"paused": "no"})
    assert play_all() == 5


def test_a_competition_can_begin_as_a_ladder(browser):
    browser.post("/competitions/new/", NEW | {"format": "ladder"})

    assert Stage.objects.get().format == "ladder"


def test_starting_too_early_says_what_is_missing(browser):
    browser.post("/competitions/new/", NEW)

    page = browser.post(reverse("manage-start", args=["spring-cup", 1]), follow=True)

    assert "at least 2 working bots" in words(page)


def test_a_bad_map_is_named_with_its_line_and_nothing_is_made(browser):
    broken = upload(b"P 0 0 1 100 5\n\nP 9 nine 2 100 5\n", "broken.txt")

    page = browser.post("/competitions/new/", NEW | {"files": broken})

    assert "map broken: line 3" in words(page).lower()
    assert 'value="Spring Cup"' in page.text
    assert not Competition.objects.exists()


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"bundled": []}, "Choose at least one map"), ({"name": "春"}, "Give a slug"), ({"rounds": 0}, "equal to 1")],
)
def test_a_competition_that_cannot_be_made_says_why(browser, fields, reason):
    assert reason in words(browser.post("/competitions/new/", NEW | fields))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_saved_on_windows_is_the_same_map(browser, encoding):
    browser.post("/competitions/new/", NEW)

    saved = MAP.text.replace("\n", "\r\n").encode(encoding)
    browser.post("/c/spring-cup/manage/maps/", {"files": upload(saved, "Copy.TXT")})

    bundled, copy = Competition.objects.get().maps.all()
    assert browser.get(f"/c/spring-cup/manage/maps/{copy.public_id}/").text == bundled.text


def test_a_map_is_removed_only_until_a_stage_has_it(olga, browser):
    first, second = make_competition(organiser=olga, start=False).competition.maps.all()
    browser.post(f"/c/cup/manage/maps/{first.public_id}/remove/")
    browser.post(reverse("manage-start", args=["cup", 1]))
    tick()

    page = browser.post(f"/c/cup/manage/maps/{second.public_id}/remove/", follow=True)

    assert "so it stays" in words(page)
    assert list(Competition.objects.get().maps.all()) == [second]


def test_a_map_that_is_set_aside_stays_in_its_stage_and_out_of_the_next(olga, browser):
    first = make_competition(organiser=olga)
    final = add_stage(rounds=2, follows_on=True)
    one, other = first.competition.maps.all()
    for game_map, aside in ((one, "yes"), (other, "yes"), (other, "no")):
        browser.post(f"/c/cup/manage/maps/{game_map.public_id}/aside/", {"aside": aside})

    play_all()

    assert [{match.map for match in stage.matches.all()} for stage in (first, final)] == [{one, other}, {other}]
    lengths = re.findall(r"It lasts \d+ rounds?(.*?)\.", browser.get("/c/cup/rules/").text)
    assert lengths == [", with 2 maps in turn", ""]


def test_every_limit_has_a_field():
    assert set(LIMIT_LABELS) == set(Limits.model_fields)


def test_limits_and_aliases_reach_the_bots(olga, browser):
    make_competition(["alice", "bob"], organiser=olga)

    browser.post("/c/cup/manage/settings/", SETTINGS | {"turn_seconds": "0.25", "memory_mb": 64, "use_aliases": "on"})

    order = claim(Match.objects.filter(state="ready").first())
    assert order.limits == Limits(turn_seconds=0.25, memory_mb=64)
    assert {seat.environment["RINGSIDE_OPPONENTS"] for seat in order.seats} == {e.alias for e in Entrant.objects.all()}
    assert "memory_mb from the default to 64" in Ruling.objects.get(kind="limits").summary


@pytest.mark.parametrize("limit", [{"memory_mb": 1}, {"turn_seconds": "nan"}, {"upload_mb": "1e9"}])
def test_a_limit_out_of_range_saves_nothing(olga, browser, limit):
    make_competition([], organiser=olga, start=False)

    page = browser.post("/c/cup/manage/settings/", SETTINGS | {"name": "Renamed"} | limit)

    assert "Nothing was saved" in words(page)
    assert Competition.objects.get().name == "Cup"


def test_aliases_cannot_change_under_bots_that_are_learning(olga, browser):
    make_competition(organiser=olga, learning=True)

    assert "must stay as they are" in words(browser.post("/c/cup/manage/settings/", SETTINGS | {"use_aliases": "on"}))


def test_a_competition_can_be_deleted_only_before_it_starts(olga, browser):
    make_competition(organiser=olga)
    make_competition(name="Typo", organiser=olga, start=False)

    for slug in ("cup", "typo"):
        browser.post(f"/c/{slug}/manage/delete/")

    assert [competition.slug for competition in Competition.objects.all()] == ["cup"]
    assert Bot.objects.count() == 3


def test_no_organisers_page_or_action_is_open_to_anyone_else(olga, client):
    competition = make_competition(organiser=olga, start=False).competition
    alice = Bot.objects.get(name="alice")
    values = {"number": 1, "map_id": competition.maps.first().public_id, "bot_id": alice.public_id}
    outsiders = {client: 302, signed_in(alice.owner): 403, signed_in(make_user(is_organiser=True)): 403}
    form = SETTINGS | {"username": "alice", "usernames": "alice", "bot": alice.public_id}

    for route in pages:
        address = reverse(route.name, kwargs={"slug": "cup"} | {key: values[key] for key in route.pattern.converters})
        for outsider, status in outsiders.items():
            response = outsider.post(address, form)
            assert response.status_code == status, address
            assert response.get("Location", "/accounts/login/").startswith("/accounts/login/")
