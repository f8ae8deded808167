"""Pages say only what is true of the game: one with a clock, one in a folder, one with no maps, one for one seat."""

import pytest
from django.test import Client

from games.chess.game import GAME as CHESS
from orchestrator.access import SYSTEM
from orchestrator.commands import importing, setup, stages
from orchestrator.competitions.stage_settings import StageSettings
from orchestrator.models import Competition, Match, Version
from orchestrator.reads import bots, manage
from tests.dashboard.test_options import NEW, text_of
from tests.factories import ABILITIES, build, make_bot, make_competition, make_user, make_worker, play, tick
from tests.support.own_game import GAME, OwnGame

pytestmark = pytest.mark.django_db


@pytest.fixture
def organiser():
    client = Client()
    client.force_login(make_user(is_superuser=True))
    return client


@pytest.fixture
def grid(tmp_path, monkeypatch):
    game = OwnGame(tmp_path)
    monkeypatch.setenv("RINGSIDE_GAMES", str(game.folder))
    return game


def test_the_rules_give_the_time_for_a_turn_only_where_no_clock_replaces_it(client):
    setup.set_up_competition(SYSTEM, "Cup", "chess", CHESS.maps()[:1], StageSettings())
    assert "Time a turn What is on the clock Turns" in text_of(client.get("/c/cup/rules/"))

    stages.add_stage(SYSTEM, "cup", StageSettings(name="Final", options={"nodes": 500}))
    assert "Time a turn What is on the clock; 60 s in Final" in text_of(client.get("/c/cup/rules/"))

    stages.change_stage(SYSTEM, "cup", 1, StageSettings(options={"depth": 2}))
    assert "Time a turn 60 s Turns" in text_of(client.get("/c/cup/rules/"))


def test_a_trial_game_on_a_clock_has_no_limit_for_a_turn(monkeypatch):
    monkeypatch.setitem(ABILITIES, "game:chess", "1")
    monkeypatch.setitem(ABILITIES, f"runtime:{CHESS.runtime.id}", "1")
    bot = make_bot(game="chess", ready=False)
    version = bot.versions.get()
    build(version)
    tick()
    for house in Version.objects.filter(state="queued"):
        build(house)
    tick()
    version.refresh_from_db()
    play(version.trial)

    assert bots.build(SYSTEM, bot.public_id, 1).turn_seconds is None


def test_a_worker_with_the_referees_language_has_slots_for_a_folder_game(tmp_path):
    OwnGame(tmp_path).run()
    make_worker(slots=3)
    make_worker("no-python", abilities={"game:planet-wars": "1"})

    assert manage.readiness(SYSTEM, "cup").slots == 3


def test_a_game_with_no_maps_asks_for_none(grid, organiser):
    page = organiser.get("/competitions/new/?game=grid")
    assert "Bundled maps" not in text_of(page)
    assert '<input type="hidden" name="bundled" value="default">' in page.content.decode()
    assert "Bundled maps" in text_of(organiser.get("/competitions/new/?game=chess"))

    organiser.post("/competitions/new/?game=grid", NEW)
    assert Competition.objects.get(slug="open").maps.count() == 1

    practice = text_of(organiser.get(f"/bots/{make_bot(game='grid').public_id}/practice/"))
    assert "Play a practice match" in practice
    assert "Any of the game’s own" not in practice


def test_a_game_for_one_seat_offers_no_form_that_would_be_refused(grid, organiser):
    grid.write("game.toml", GAME.replace('seats = 2\nseat_names = ["White", "Black"]', 'seats = 1\nscoring = "solo"'))
    bot = make_bot(game="grid")

    new = text_of(organiser.get("/competitions/new/?game=grid"))
    tests = text_of(organiser.get(f"/bots/{bot.public_id}/tests/"))

    assert ("played alone" in new, "Round robin" in new, "Create the competition" in new) == (True, False, True)
    assert ("played alone" in tests, "Start the test" in tests) == (True, False)
    assert "/competitions/new/?game=grid" in organiser.get("/games/grid/").text


def test_an_administrator_is_told_that_a_referee_wants_packages_while_they_are_off(grid, organiser):
    grid.write("requirements.txt", "networkx")
    assert "packages are off here" in text_of(organiser.get("/games/"))
    assert "packages are off here" not in text_of(Client().get("/games/"))

    organiser.post("/operations/packages/", {"enabled": "on"})
    assert "packages are off here" not in text_of(organiser.get("/games/"))


@pytest.mark.parametrize(("maps", "offered"), [(1, False), (2, True)])
def test_a_stage_is_filtered_by_map_only_if_it_has_several(client, maps, offered):
    make_competition(maps=maps)

    assert ("All maps" in text_of(client.get("/c/cup/standings/"))) is offered


def test_a_game_imported_from_pgn_has_its_pgn_and_no_command_to_play_it_again(client):
    pgn = b'[White "Able"]\n[Black "Baker"]\n[Result "1-0"]\n\n1. e4 {best by test} e5 1-0\n\n'
    importing.import_results(SYSTEM, pgn, "open", name="Open", filename="open.pgn")

    page = text_of(client.get(f"/m/{Match.objects.get().public_id}/"))

    assert ("PGN file" in page, "Play it on your machine" in page) == (True, False)
    assert client.get("/c/open/records.pgn").getvalue() == pgn


def test_a_matchs_page_does_not_repeat_its_verdict(client):
    match = make_competition(["alice", "bob"], rounds=1).matches.get()
    play(match)
    Match.objects.update(ending="alice won.")

    assert text_of(client.get(f"/m/{match.public_id}/")).count("alice won") == 1


@pytest.mark.parametrize(("name", "text", "is_named"), [("default", "", False), ("crossroads", "+", True)])
def test_a_match_names_its_map_unless_the_game_has_none(client, name, text, is_named):
    stage = make_competition(["alice", "bob"], rounds=1, maps=1)
    stage.competition.maps.update(name=name, text=text)
    play(match := stage.matches.get())

    assert (f"· {name}" in text_of(client.get(f"/m/{match.public_id}/"))) is is_named
    assert (name in text_of(client.get("/c/cup/matches/"))) is is_named
    assert (name in text_of(client.get("/c/cup/"))) is is_named
    assert name in client.get("/c/cup/matches/?csv=matches").getvalue().decode()
    assert "round’s map" not in text_of(client.get("/c/cup/rules/"))


def test_a_match_names_a_real_map_that_is_called_default(client):
    stage = make_competition(["alice", "bob"], rounds=1, maps=1)
    stage.competition.maps.update(name="default")

    assert "· default" in text_of(client.get(f"/m/{stage.matches.get().public_id}/"))


def test_a_downloaded_pgn_names_its_competition_and_stage_unless_it_came_with_an_event(client):
    game = '[Event "{}"]\n[White "Ann"]\n[Black "Ben"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'
    pgn = game.format("Ringside") + game.format("Club night")
    importing.import_results(SYSTEM, pgn.encode(), "open", name='The "Open"', filename="open.pgn")
    first = Match.objects.earliest("pk")
    named = game.format(f'The \\"Open\\": {first.stage.name}')

    assert client.get(f"/m/{first.public_id}/record.pgn").text == named
    assert client.get("/c/open/records.pgn").getvalue().decode() == named + game.format("Club night")
