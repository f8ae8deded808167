"""Options, terms, parameters and named seats, through the pages and the API."""

import re
from dataclasses import replace
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from dashboard.views import entrant
from games.interface import GameMap, Option, OptionType
from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import entering, practice, rulings
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Competition, Match, Ruling, Stage
from tests.factories import build, change_settings, claim, make_bot, make_ready, make_user, play, play_all, tick
from tests.support.api import Api
from tests.support.own_game import BOTS, CUP, OwnGame, break_down, next_order, start

pytestmark = pytest.mark.django_db
NEW = {"name": "Open", "registration": "open", "is_public": "on", "bundled": "default"}


@pytest.fixture
def game(tmp_path):
    return OwnGame(tmp_path)


@pytest.fixture
def admin():
    return make_user(is_superuser=True)


@pytest.fixture
def organiser(admin):
    client = Client()
    client.force_login(admin)
    return client


def text_of(response):
    assert response.status_code == 200
    return unescape(re.sub(r"\s+", " ", re.sub(r"<[^>]+>", " ", response.content.decode())))


def test_the_new_competition_form_has_a_field_of_the_right_kind_for_each_option_of_the_chosen_game(game, organiser):
    game.run()
    page = organiser.get("/competitions/new/?game=grid").content.decode()

    assert re.search(r'<input type="number" name="option-size" placeholder="8" step="1" min="3" max="19"', page)
    assert '<select name="option-fog"' in page
    assert '<option value="swap">' in page
    assert "Options of" not in text_of(organiser.get("/competitions/new/?game=planet-wars"))

    refused = organiser.post("/competitions/new/?game=grid", NEW | {"option-size": "2", "option-fog": "true"})
    assert "The option size cannot be '2'. It must be at least 3." in text_of(refused)
    assert '<option value="true" selected>' in refused.content.decode()
    organiser.post("/competitions/new/?game=grid", NEW | {"option-size": "5", "option-fog": "false", "option-rule": ""})
    assert Competition.objects.get(slug="open").options == {"size": 5, "fog": False}


def test_settings_and_a_stage_set_and_unset_options_and_the_rules_page_gives_them(game, organiser):
    game.run()
    assert 'name="option-size" value="10"' in organiser.get("/c/cup/manage/settings/").content.decode()

    organiser.post("/c/cup/manage/settings/", NEW | {"name": "Cup", "option-size": "", "option-rule": "swap"})
    organiser.post(reverse("manage-stage", args=["cup", 2]), {"format": "round-robin", "option-size": "19"})

    rules = text_of(Client().get("/c/cup/rules/"))
    assert "size 8 · Squares along a side. fog false rule swap" in rules
    assert "size 19 · Squares along a side. fog false rule swap" in rules


def test_the_api_reads_and_writes_options_and_gives_each_games_schema(game, admin):
    game.run()
    api = Api(admin)
    size = api.get("/games/grid")["options"][0]
    api.do("post", "/competitions", name="Open", game="grid", options={"size": "5", "fog": True})
    settings = api.do("patch", "/competitions/open/settings", options={"Fog": None, "rule": "swap"})
    api.do("post", "/competitions/open/stages", options={"size": 6})

    assert (size["type"], size["default"], size["minimum"], size["maximum"]) == ("integer", 8, 3, 19)
    assert settings["options"] == api.do("patch", "/competitions/open/settings", name="Opened")["options"]
    assert settings["options"] == {"size": 5, "rule": "swap"}
    terms = api.get("/competitions/open/rules")["stages"][0]["terms"]
    assert terms["options"] == {"size": 6, "fog": False, "rule": "swap"}
    status, message = api.refusal("patch", "/competitions/open/settings", options={"sise": 1})
    assert (status, message) == (400, "Grid has no option `sise`. Did you mean `size`?")


def test_an_organiser_repairs_a_referee_from_the_page_and_each_attempt_says_what_it_played_by(game, organiser, admin):
    league = game.start()
    played, broken = league.matches.all()
    play(played)
    break_down(broken)
    game.repair("second")
    game.run(CUP.replace('"Cup"', '"Mug"'))
    ruling = reverse("manage-ruling-new", args=["cup"]) + "?action=update&stage=1&own_options=yes&option-size=4"

    assert "League keeps the game and the options that it has" in text_of(organiser.get("/c/cup/manage/"))
    assert "size from 10 to 4" in text_of(organiser.get(ruling))
    assert "cannot be '1'" in text_of(organiser.get(ruling.replace("=4", "=1")))
    organiser.post(ruling, {"reason": "It crashed."})
    tick()
    play(broken)

    assert "Reran 1 match that had failed. “It crashed.”" in text_of(organiser.get("/c/cup/manage/rulings/"))
    for match, word, size in ((played, "first", 10), (broken, "second", 4)):
        page = Client().get(f"/m/{match.public_id}/")
        assert f"Terms of play size {size} " in text_of(page)
        assert f"--option size={size}" in text_of(page)
        viewer = re.search(r'viewer="([^"]+)"', page.content.decode())[1]
        assert Client().get(viewer).content.decode() == f"// the {word} viewer"
    attempts = f"/matches/{broken.public_id}/attempts"
    assert [one["terms"]["options"]["size"] for one in Api(admin).get(attempts)] == [10, 10, 10, 4]
    assert [one["is_result"] for one in Api().get(attempts)] == [True]
    organiser.post(reverse("manage-ruling-undo", args=["cup", Ruling.objects.get().public_id]), {"reason": "No."})
    assert Stage.objects.get(pk=league.pk).terms == league.terms


def test_the_api_previews_and_makes_an_update(game, admin):
    league = game.start()
    api = Api(admin)
    asked = {"action": "update", "stage": 1, "options": {"size": 4}}

    assert api.do("post", "/competitions/cup/rulings/preview", **asked)["notes"][0] == "League: size from 10 to 4."
    assert api.refusal("post", "/competitions/cup/rulings", **asked)[1].startswith("Give a reason")
    assert "no other filter" in api.refusal("post", "/competitions/cup/rulings", **asked, bot="alice")[1]
    api.do("post", "/competitions/cup/rulings", **asked, reason="Smaller.")
    assert next_order(league).options["size"] == 4


def test_the_rules_page_leads_to_the_pinned_copy_and_no_other_file_can_be_named_as_one(game):
    game.start()
    game.repair("second")
    game.run(CUP.replace('"Cup"', '"Mug"'))
    link = re.search(r'href="(/games/grid[^"]*)">The rules of', Client().get("/c/cup/rules/").content.decode())[1]

    assert "The first rules." in text_of(Client().get(link))
    assert "The second rules." in text_of(Client().get("/games/grid/"))
    upload = Bot.objects.get(name="random").current.source
    assert Client().get(f"/games/grid--{upload}/").status_code == 404


def test_the_rules_page_does_not_tell_that_a_stage_after_a_hidden_one_has_started(game):
    game.start(CUP.replace("rounds = 2", "rounds = 2\nhidden = true"))
    play_all()
    change_settings(options={"rule": "swap"})
    before = Api().get("/competitions/cup/rules")

    start()

    assert Api().get("/competitions/cup/rules") == before
    assert [stage["is_pinned"] for stage in before["stages"]] == [True, False]
    rulings.update_terms(SYSTEM, "cup", "Longer.", stage=2, options={"size": 15, "fog": True, "rule": "plain"})
    assert Api().get("/competitions/cup/rules")["stages"][1]["is_pinned"] is False


def test_trials_practice_and_strength_tests_take_the_competitions_options_under_any_chosen(game):
    game.run(CUP.replace(BOTS, BOTS + "\nregistration = 'open'"))
    make_ready()
    owner = make_user()
    bot = entering.upload_and_enter(viewer_of(owner), "cup", "mine", "MyBot.py", b"# mine").bot
    build(Bot.objects.get(public_id=bot).versions.get())
    play_all()
    author = Client()
    author.force_login(owner)
    asked = {"version": 1, "opponent": "house:random", "matches": 1, "elo1": 50, "max_games": 2}
    author.post(reverse("bot-practice", args=[bot]), asked | {"option-fog": "true"})
    test = Api(owner).do("post", f"/bots/{bot}/strength-tests", old="house:random", options={"size": 3}, max_games=2)
    tick()

    assert Match.objects.get(kind="trial").accepted.terms.options["size"] == 10
    assert claim(Match.objects.get(kind="practice")).options == {"size": 10, "fog": True, "rule": "plain"}
    assert claim(Match.objects.filter(kind="test").first()).options == test["terms"]["options"]
    assert test["terms"]["options"]["size"] == 3
    assert "`size` cannot be 0" in Api(owner).refusal("post", f"/bots/{bot}/practice", options={"size": 0})[1]


def test_practice_cannot_choose_options_that_hold_a_slot_for_hours(monkeypatch):
    clock = Option("clock", OptionType.INTEGER, 10)
    timed = replace(planet_wars.GAME, options=[clock], match_seconds=lambda options: 2 * options["clock"])
    monkeypatch.setattr(planet_wars, "GAME", timed)
    bot = make_bot()

    assert practice.start_practice(viewer_of(bot.owner), bot.public_id, ["self"], options={"clock": 900})
    with pytest.raises(Invalid, match="could take 1,802 s"):
        practice.start_practice(viewer_of(bot.owner), bot.public_id, ["self"], options={"clock": 901})


def test_parameters_are_shown_only_to_those_who_keep_the_bot(game, organiser, admin):
    game.start(CUP.replace('"alice.py"', '{ path = "alice.py", environment = { items = "hush" }, args = ["<b>"] }'))
    play_all()
    bot = Bot.objects.get(name="alice").public_id
    stranger = Client()
    stranger.force_login(make_user(is_organiser=True))
    version = reverse("bot-version", args=[bot, 1])

    assert "items=hush" in text_of(organiser.get(version))
    assert Api(admin).get(f"/bots/{bot}/versions/1")["parameters"]["args"] == ["<b>"]
    match = Match.objects.first().public_id
    for path in (version, reverse("bot", args=[bot]), f"/m/{match}/", f"/api/v1/bots/{bot}/versions/1"):
        assert b"hush" not in stranger.get(path).content


def test_seats_go_by_their_names(game):
    game.start()
    play_all()
    match = Match.objects.first()

    assert "White · version 1" in text_of(Client().get(f"/m/{match.public_id}/"))
    assert [seat["seat_name"] for seat in Api().get(f"/matches/{match.public_id}")["seats"]] == ["White", "Black"]
    assert "White’s score" in text_of(Client().get("/c/cup/maps/"))
    assert "Black" in text_of(Client().get(f"/c/cup/maps/{match.map.public_id}/"))
    assert '<option value="2">Black</option>' in Client().get("/c/cup/matches/").content.decode()


def test_an_uploaded_book_of_two_thousand_maps_comes_first_and_is_listed_in_pages(organiser, admin, monkeypatch):
    def split(stem, text):
        return [GameMap(f"{stem}-{number}", line) for number, line in enumerate(text.split(), start=1)]

    monkeypatch.setattr(
        planet_wars, "GAME", replace(planet_wars.GAME, split_maps=split, check_map=str, preview_map=None)
    )
    book = SimpleUploadedFile("book.epd", b"x\r\n" * 2000)
    organiser.post("/competitions/new/", NEW | {"bundled": "lyra", "files": book, "house_bots": ["rush", "greedy"]})
    listed = Api(admin).do("post", "/competitions/open/maps", files=[{"name": "more.epd", "text": "a b"}])
    start("open")

    assert [row["name"] for row in listed[1999:]] == ["book-2000", "lyra", "more-1", "more-2"]
    for path in ("/c/open/manage/maps/", "/c/open/maps/"):
        page = text_of(organiser.get(f"{path}?page=2"))
        assert "book-60 " in page
        assert "book-1 " not in page
        assert len(page) < 10_000
    assert organiser.get("/c/open/maps/?csv=maps&page=2").getvalue().count(b"\n") == 2004


@pytest.mark.parametrize("path", ["rush/", "rush/v/greedy/"])
def test_a_bots_and_a_pairings_maps_stop_on_the_page_and_are_whole_in_the_csv(organiser, monkeypatch, path):
    monkeypatch.setattr(entrant, "MAPS_A_PAGE", 2)
    maps = [each.name for each in planet_wars.GAME.maps()[:3]]
    organiser.post("/competitions/new/", NEW | {"bundled": maps, "house_bots": ["rush", "greedy"]})
    Stage.objects.update(rounds=6)
    start("open")
    play_all()

    page = organiser.get(f"/c/open/bots/{path}")

    assert page.text.partition('id="maps"')[2].partition("</table>")[0].count('scope="row"') == 2
    assert "These are the first 2 of 3. The CSV has them all." in text_of(page)
    assert organiser.get(f"/c/open/bots/{path}?csv=maps").getvalue().count(b"\n") == 4
