"""A stage's secret maps, from the organiser's forms to every route that an entrant can ask."""

import gzip
import io
import zipfile
from collections import defaultdict
from dataclasses import replace

import pytest
from django.test import Client

from dashboard.export import site_files
from games.interface import GameMap, RecordFormat
from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import archiving, embargo, practice, secret_maps, stages
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Map, Match, Stage
from tests.factories import make_competition, make_ready, make_user, play, tick
from tests.support.api import Api
from tests.support.routes import all_routes
from tests.support.visits import signed_in, upload, words

pytestmark = pytest.mark.django_db
SECRET = "7.654321"
"""A coordinate of the map. It is also in the file's name, and in everything that the bot or the referee writes."""
MAP = f"P 0 0 1 100 5\nP {SECRET} 9 2 100 5\n"


@pytest.fixture
def olga():
    return make_user("olga", is_organiser=True)


@pytest.fixture
def played(olga, monkeypatch):
    """A hidden gauntlet with learning, set up through the forms, then released and archived."""
    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, record=RecordFormat("Log", ".txt", joins=True)))
    make_competition(["alice"], organiser=olga, start=False)
    browser = signed_in(olga)
    form = {"format": "gauntlet", "against": "house:rush", "learning": "on", "hidden": "on"}
    assert browser.post("/c/cup/manage/stages/1/", form).status_code == 302
    files = {"files": upload(MAP.encode(), f"exam-{SECRET}.txt")}
    assert browser.post("/c/cup/manage/stages/1/secret-maps/", files).status_code == 302
    make_ready()
    stages.start_stage(SYSTEM, "cup")
    told = {"log": SECRET, "fault": "illegal", "detail": f"said {SECRET}", "write_problem": SECRET}
    for _ in range(2):
        tick()
        play(
            Match.objects.get(state="ready", kind="stage"),
            seats=[told, told],
            writes=[{"notes": SECRET.encode(), SECRET: b""}] * 2,
            replay=gzip.compress(f'{{"format": 1, "frames": [{SECRET}]}}'.encode()),
            record=SECRET.encode(),
        )
    Match.objects.update(ending=SECRET)
    tick()
    embargo.lift_embargo(SYSTEM, "cup", 1)
    return Match.objects.filter(kind="stage").first()


def unpacked(content):
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(name.encode() + unpacked(archive.read(name)) for name in archive.namelist())
    return content


def telling(client, match):
    """The routes whose answer holds the secret or the match's seed."""
    known = {"slug": "cup", "stage": 1, "number": 1, "handle": "alice", "other": "rush", "extension": "txt"}
    known |= {"match_id": match.public_id, "map_id": match.map.public_id, "game": "planet-wars", "name": "rush"}
    known |= {"bot_id": Bot.objects.get(name="alice").public_id, "language": "python"}
    found = set()
    for route in all_routes():
        path = route.template.format_map(defaultdict(lambda: "unknown", known))
        if "/manage/export" in path or not ("{" in route.template or path == "/"):
            continue
        asked = [{}]
        asked += [{"download": 1}] if "map_id" in route.template else []
        asked += [{"competition": "cup", "path": "notes"}] if "learning" in path else []
        for query in asked:
            content = unpacked(client.get(path, query).getvalue())
            if SECRET.encode() in content or str(match.seed).encode() in content:
                found.add(route.template)
    return found


@pytest.mark.heavy
def test_no_route_gives_an_entrant_what_the_organiser_can_see_even_after_archiving(played, olga):
    archiving.set_archived(SYSTEM, "cup", True)
    alice = Bot.objects.get(name="alice").owner

    assert telling(signed_in(alice), played) == set()
    assert telling(Api(alice).client, played) == set()
    open_to_olga = " ".join(telling(signed_in(olga), played))
    assert all(word in open_to_olga for word in ("replay", "record", "map.txt", "learning", "/maps/{map_id}", "/m/"))
    assert [path for path, content in site_files(viewer_of(olga), "cup") if SECRET.encode() in unpacked(content)] == []


def test_an_entrant_gets_the_result_and_is_told_why_there_is_no_more(played):
    page = words(Client().get(f"/m/{played.public_id}/"))

    assert "alice won" in page
    assert "played on a secret map" in page
    assert "Its maps are secret" in words(Client().get("/c/cup/rules/"))
    assert set(Match.objects.filter(kind="stage").values_list("map__name", flat=True)) == {"secret-1"}


def test_nobody_practises_on_it_and_no_other_stage_plays_it(played, olga):
    bot = make_competition(["alice"], name="Other", start=False).competition.entrants.get().bot
    for actor in (viewer_of(bot.owner), viewer_of(make_user(is_superuser=True))):
        with pytest.raises(Invalid, match="no Planet Wars map called"):
            practice.start_practice(actor, bot.public_id, ["self"], game_map="cup/secret-1")

    stages.add_stage(SYSTEM, "cup", stages.StageSettings(format="gauntlet", against=["house:rush"]))
    stages.start_stage(SYSTEM, "cup", 2)
    tick()
    assert played.map_id not in Stage.objects.get(competition__slug="cup", number=2).map_ids


def test_it_stays_secret_in_a_clone(played, olga):
    slug = archiving.clone(viewer_of(olga), "cup", "Next")

    copy = Map.objects.get(competition__slug=slug, text__contains=SECRET)
    assert copy.secret_of == Stage.objects.get(competition__slug=slug)


def test_the_api_adds_a_map_once_and_refuses_one_that_is_known_or_too_late(olga):
    stage = make_competition(organiser=olga, start=False)
    api = Api(olga)
    address = "/competitions/cup/stages/1/secret-maps"
    for _ in range(2):
        listed = api.do("post", address, maps=[{"name": "exam", "text": MAP}])

    assert [(row["name"], row["source_name"]) for row in listed] == [("secret-1", "exam")]
    assert len(api.get("/competitions/cup/maps")) == 2
    with pytest.raises(Invalid, match="is no secret"):
        secret_maps.add_secret_maps(SYSTEM, "cup", 1, [GameMap("again", stage.competition.maps.first().text)])
    stages.start_stage(SYSTEM, "cup")
    assert "its maps are fixed" in api.refusal("post", address, generated=1)[1]
