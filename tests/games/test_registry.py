import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from games.interface import InputError
from games.registry import BUILT_IN, find_game, installed_game, installed_games

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUG_IN = """
from games.interface import Game, GameMap, Outcome, SeatOutcome

def play(match):
    bids = [int(seat.receive(30)[0]) for seat in match.seats]
    return Outcome([SeatOutcome(1 + sum(other > bid for other in bids), bid) for bid in bids], 1, "Sold.", [str(bids)])

GAME = Game("auction", "Auction", "", "", 2, 2, 1, 1, play, lambda: [GameMap("room", "")], str)
"""


def test_an_installed_game_is_found_by_its_slug():
    assert find_game("Planet-Wars") in installed_games()


def test_an_unknown_game_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'curling'.*planet-wars, robocode"):
        find_game("curling")


def test_a_folder_is_a_game_only_where_paths_are_allowed():
    assert find_game("light-cycles", EXAMPLES).slug == find_game("light-cycles/game.toml", EXAMPLES).slug
    with pytest.raises(InputError, match="no game called"):
        installed_game(str(EXAMPLES / "light-cycles"))
    with pytest.raises(InputError, match=r"no game\.toml in"):
        find_game("spring-cup", EXAMPLES)


def test_the_configuration_can_name_folders(monkeypatch):
    monkeypatch.setenv("RINGSIDE_GAMES", f"{EXAMPLES / 'light-cycles'}:")
    assert any(game is installed_game("light-cycles") for game in installed_games())

    monkeypatch.setenv("RINGSIDE_GAMES", "/nowhere")
    with pytest.raises(InputError, match=r"RINGSIDE_GAMES: There is no game\.toml in /nowhere"):
        installed_games()


def test_a_python_game_is_installed_by_entry_point_and_a_broken_one_harms_no_other(tmp_path):
    (tmp_path / "auction.py").write_text(PLUG_IN)
    (package := tmp_path / "auction-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: auction\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[ringside.games]\nauction = auction:GAME\nbroken = missing:GAME\n")
    for bid in (3, 5):
        (tmp_path / f"{bid}.sh").write_text(f"echo {bid}")

    def ringside(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-m", "ringside", *arguments, "--json"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    listed = ringside("games")
    assert [game["slug"] for game in json.loads(listed.stdout)["games"] if "/" not in game["slug"]] == [
        *BUILT_IN,
        "auction",
    ]
    assert "broken (missing:GAME) cannot be imported" in listed.stderr
    played = json.loads(ringside("play", "auction", tmp_path / "3.sh", tmp_path / "5.sh").stdout)
    assert [seat["rank"] for seat in played["seats"]] == [2, 1]
