import textwrap

import pytest

from games.interface import GameMap
from games.registry import find_game
from workers.local import Upload, build_bot, open_build_host, play_bots

PREAMBLE = """
import json, subprocess, sys
def order(do, **details):
    print(json.dumps({"do": do, **details}), flush=True)
def ask(seat, **details):
    order("receive", seat=seat, **details)
    return json.loads(input())
match = json.loads(input())
"""


@pytest.fixture(scope="session")
def build_host():
    return open_build_host()


@pytest.fixture
def make_game(tmp_path):
    """A game whose referee is this Python, after a few lines that read the match."""

    def make(referee, more=""):
        (tmp_path / "referee.py").write_text(PREAMBLE + textwrap.dedent(referee))
        table = f'[referee]\nlanguage = "python"\nentry = "referee.py"\n{more}'
        (tmp_path / "game.toml").write_text(f'name = "Test"\nseats = [2, 4]\nmax_turns = 5\n{table}')
        return find_game(str(tmp_path))

    return make


@pytest.fixture
def play(build_host):
    """Each bot is a shell script."""

    def run(game, *scripts, **options):
        bots = [build_bot(build_host, Upload("bot", "run.sh", f"#!/bin/sh\n{script}\n".encode())) for script in scripts]
        return play_bots(build_host, game, bots, GameMap("plain", "a map\n"), 1, **options)

    return run
