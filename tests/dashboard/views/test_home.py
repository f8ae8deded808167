import io
import zipfile

import pytest
from django.test import Client

from dashboard.views import home
from games.registry import find_game, nameable_slugs
from orchestrator.access import SYSTEM
from orchestrator.commands.competitions import create_competition
from orchestrator.models import Stage
from orchestrator.reads.home import PAGE
from tests.factories import make_competition, make_user, play_all
from tests.support.visits import signed_in, words
from workers.building.languages import load_languages
from workers.building.uploads import read_source
from workers.contract import Limits

pytestmark = pytest.mark.django_db


def test_an_empty_site_tells_each_person_what_to_do_next(client):
    assert "New competition" in words(signed_in(make_user(is_organiser=True)).get("/"))
    assert "New competition" not in words(client.get("/"))
    assert "Upload a bot" in words(client.get("/"))


def test_a_card_shows_the_leaders_and_the_progress(client):
    make_competition()
    play_all(limit=3)

    page = words(client.get("/"))

    assert "1alice100.0%" in page
    assert "3 bots · 3 matches played" in page


def test_the_competition_in_play_leads_with_a_replay_unless_it_is_under_embargo(client):
    olga = make_user(is_organiser=True)
    make_competition(organiser=olga)
    make_competition(name="Newer", start=False)
    play_all(limit=1)
    page = client.get("/").text
    assert page.index("/c/cup/") < page.index("<replay-player") < page.index("/c/newer/")

    Stage.objects.update(hidden=True)

    assert "alice" not in signed_in(olga).get("/").text


def test_the_front_page_shows_games_of_every_family_and_counts_them_all(client):
    page = client.get("/")

    shown = [line.slug for line in page.context["games"].lines]
    assert {slug.partition("/")[0] for slug in shown} == {slug.partition("/")[0] for slug in nameable_slugs()}
    assert f"All {len(nameable_slugs())} games" in page.text
    assert all(client.get(f"/games/{slug}/picture.svg").status_code == 200 for slug in shown)


def test_older_competitions_are_on_later_pages(client):
    for number in range(PAGE + 1):
        create_competition(SYSTEM, f"Cup {number:02}", "planet-wars")

    assert "Cup 00" not in client.get("/").text
    assert "Cup 00" in client.get("/?page=2").text
    assert {client.get("/", {"page": page}).status_code for page in ("3", "0", "-1", "x", "9" * 5000)} == {404}


@pytest.mark.parametrize("language", find_game("planet-wars").starters)
def test_a_downloaded_starter_can_be_uploaded_as_it_is(client, language):
    address = f"/games/planet-wars/starters/{language}.zip"

    source = read_source(client.get(address).content, "starter.zip", Limits(), load_languages())

    assert source.language == language
    assert address in client.get("/games/planet-wars/").text


def test_a_house_bot_is_downloaded_with_its_library(client):
    archive = zipfile.ZipFile(io.BytesIO(client.get("/games/planet-wars/house/rush.zip").content))

    assert {"planet-wars-rush/MyBot.py", "planet-wars-rush/planetwars.py"} <= set(archive.namelist())


@pytest.mark.parametrize(
    "address", ["/nowhere/", "/games/tiddlywinks/", "/games/planet-wars/house/...zip", "/bots/nobody/"]
)
def test_a_wrong_address_gets_the_sites_own_page(client, address):
    page = client.get(address)

    assert page.status_code == 404
    assert "Nothing here" in words(page)


def test_a_stale_form_gets_the_sites_own_page():
    page = Client(enforce_csrf_checks=True).post("/accounts/login/")

    assert page.status_code == 403
    assert "That form has expired" in words(page)


def test_a_fault_of_ours_gets_the_sites_own_page_without_the_details(monkeypatch):
    def broken(*_):
        raise RuntimeError("a secret")

    monkeypatch.setattr(home, "listing", broken)
    page = Client(raise_request_exception=False).get("/")

    assert page.status_code == 500
    assert "Something broke on our side" in words(page)
    assert "a secret" not in page.text
