import gzip
import importlib
import sys

import pytest

from games import bundles
from games.chess.game import GAME
from games.interface import GameMap
from workers.local import DEFAULT_LIMITS, Upload, build_bot, open_build_host, play_bots, read_bot

SCRIPTED = """#!/bin/sh
while read -r command rest; do
  echo "$command $rest" >&2
  case $command in
    uci) printf 'option name Hash type spin\\noption name Clear Hash type button\\n%s\\nuciok\\n' "$OFFERS" ;;
    isready) echo readyok ;;
    go) case $1 in wait) sleep 100 ;; exit) exit 3 ;; esac
        [ -z "$SCORE" ] || echo "info depth 7 score $SCORE"
        echo "bestmove $1"; shift ;;
  esac
done
"""


@pytest.fixture(scope="session")
def build_host(chess_runtime):
    return open_build_host()


@pytest.fixture(scope="session")
def python_chess(chess_runtime):
    """The referee's library, as an independent judge."""
    [folder] = chess_runtime.folder.glob("**/chess/pgn.py")
    sys.path.append(str(folder.parent.parent))
    importlib.import_module("chess.pgn")
    yield sys.modules["chess"]
    sys.path.remove(str(folder.parent.parent))


@pytest.fixture
def build(build_host):
    def build(files, name="bot"):
        if isinstance(files, str):
            return build_bot(build_host, read_bot(files, GAME))
        return build_bot(build_host, Upload(name, "bot.tar.gz", bundles.pack(files), GAME))

    return build


@pytest.fixture
def scripted(build):
    """An engine that plays these moves, and logs what it is told."""

    def make(moves, score="", more="", offers="", name="bot"):
        toml = f'args = "{moves}"\nenvironment = {{ SCORE = "{score}", OFFERS = "{offers}" }}\n{more}'
        return build({"run.sh": SCRIPTED.encode(), "bot.toml": toml.encode()}, name)

    return make


@pytest.fixture
def play(build_host):
    def play(white, black, opening="startpos", limits=DEFAULT_LIMITS, **options):
        """The report, and the PGN."""
        game_map = GameMap("test", GAME.check_map(opening))
        played = play_bots(build_host, GAME, [white, black], game_map, 1, limits=limits, options=options)
        play.replay = played.files[played.report.replay]
        return played.report, gzip.decompress(played.files[played.report.record]).decode()

    return play
