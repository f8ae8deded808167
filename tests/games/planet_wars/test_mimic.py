import json
import subprocess
import sys
from dataclasses import replace
from importlib import import_module

import pytest

from games import bundles
from games.interface import GameMap
from games.matches.replays import read_replay
from games.planet_wars.game import GAME
from orchestrator.models import Match
from tests import factories
from workers.contract import Limits

MAP = GAME.maps()[0]
FOLDERS = GAME.house_bots["mimic"].folders
SHORT = Limits(max_turns=40)


def build_book(folder, url, slug="cup"):
    command = [sys.executable, "-B", FOLDERS[-1] / "build_book.py", url, slug, "--book", folder]
    return subprocess.run(command, capture_output=True, text=True)


def frames(played):
    return read_replay(played.files[played.report.replay])["frames"]


@pytest.fixture(scope="module")
def defeats(arena):
    """Wins by futures on the first map, by loser."""
    return {
        name: arena.play(arena.house("futures"), arena.house(name), MAP, limits=SHORT) for name in ("greedy", "rush")
    }


def publish(played, loser, **details):
    """Report this replay as the result of the match between alice, who sits first, and the loser."""
    match = Match.objects.filter(state="ready", seats__bot__name="alice").get(seats__bot__name=loser)
    replay = played.files[played.report.replay]
    factories.report(factories.claim(match), (1, 2), turns=played.report.turns, replay=replay, **details)


def test_a_book_grows_from_the_feed_and_the_mimic_plays_from_it(arena, defeats, live_server, tmp_path):
    factories.make_worker(slots=8)
    factories.make_competition(["alice", "bob", "carol", "dave"], maps=1, rounds=1)
    book = tmp_path / "mimic" / "book"

    publish(defeats["greedy"], "bob")
    assert build_book(book, live_server.url).stdout == "Read 1 new games. The book holds 1 lines.\n"
    publish(defeats["rush"], "carol")
    publish(defeats["rush"], "dave", seats=[{}, {"fault": "crash"}])
    assert build_book(book, live_server.url).stdout == "Read 1 new games. The book holds 2 lines.\n"
    assert build_book(book, live_server.url).stdout == "Read 0 new games. The book holds 2 lines.\n"

    code = {path: content for path, content in bundles.files_in(FOLDERS).items() if not path.startswith("book/")}
    mimic = arena.build("mimic", code | bundles.files_in([book.parent]))
    for name, defeat in defeats.items():
        played = arena.play(mimic, replace(arena.house(name), name="stranger"), MAP, limits=SHORT)
        assert frames(played) == frames(defeat)
    from_the_other_seat = arena.play(arena.house("greedy"), mimic, MAP, limits=SHORT).report.seats[1]
    assert from_the_other_seat.rank == 1
    assert "Turn 2: Nothing" not in from_the_other_seat.log
    assert "a win against bob" in from_the_other_seat.log


def test_the_feed_is_read_afresh_when_a_restored_site_refuses_the_cursor(defeats, live_server, tmp_path):
    factories.make_worker(slots=8)
    factories.make_competition(["alice", "bob"], maps=1, rounds=1)
    publish(defeats["greedy"], "bob")
    build_book(tmp_path, live_server.url)
    cursors = tmp_path / "cursors.json"
    cursors.write_text(json.dumps(dict.fromkeys(json.loads(cursors.read_text()), "500")))

    assert build_book(tmp_path, live_server.url).stdout == "Read 1 new games. The book holds 1 lines.\n"
    assert build_book(tmp_path, live_server.url).stdout == "Read 0 new games. The book holds 1 lines.\n"


def test_the_mimic_tops_up_a_recorded_attack_that_is_no_longer_enough(arena, tmp_path, monkeypatch):
    game_map = GameMap("line", "P 0 0 1 100 1\nP 8 0 2 50 1\nP 4 0 0 0 0\n")
    limits = Limits(max_turns=10)

    def takes_the_middle(turn, ships):
        script = (
            "from planetwars import ME, run\n"
            f"run(lambda game: game.turn == {turn} and game.send(game.owned_by(ME)[0], game.planets[2], {ships}))\n"
        )
        return arena.build(f"sends-{ships}", bundles.files_in(FOLDERS[:1]) | {"MyBot.py": script.encode()})

    won = arena.play(takes_the_middle(2, 21), takes_the_middle(1, 20), game_map, limits=limits)
    monkeypatch.syspath_prepend(FOLDERS[-1])
    book = import_module("build_book").Book(f"{tmp_path}/book")
    result = {"id": "won", "seats": [{"rank": 1}, {"handle": "bob", "version": 1}]}
    book.add(result, read_replay(won.files[won.report.replay]))
    book.save()
    mimic = arena.build("mimic", bundles.files_in([*FOLDERS, tmp_path]))

    played = arena.play(mimic, takes_the_middle(1, 25), game_map, limits=limits)

    assert "Turn 2: Repairing a win against bob" in played.report.seats[0].log
    assert (frames(played)[-1]["owners"][2], frames(played)[-1]["ships"][2]) == (1, 1)


def test_a_wrong_competition_is_named_and_leaves_no_traceback(live_server, tmp_path):
    done = build_book(tmp_path, live_server.url, "nowhere")

    assert done.returncode == 1
    assert done.stderr.startswith(f"Cannot read nowhere from {live_server.url}: HTTP Error 404")


def test_on_a_map_that_is_not_in_its_book_the_mimic_plays_by_the_rule_book(arena):
    games = [
        arena.play(arena.house(name), arena.house("greedy"), GAME.generate_map(1), limits=SHORT)
        for name in ("mimic", "rulebook")
    ]

    assert frames(games[0]) == frames(games[1])
