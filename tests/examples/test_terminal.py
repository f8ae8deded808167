"""examples/terminal, with a stand-in for the engine and replays of our own making."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from games.errors import HostFailure, InputError
from games.matches.records import read_records
from games.registry import find_game
from orchestrator.access import SYSTEM
from orchestrator.catalogue import known_game
from orchestrator.commands.importing import import_results
from ringside.local.readers import with_reader
from workers.local import Upload, build_bot, open_build_host, play_bots

pytestmark = pytest.mark.integration
EXAMPLE = Path(__file__).parents[2] / "examples" / "terminal"


def replay(year, winner, health=30, **second):
    """In 2018 a state has seven lists of units, turnInfo three items, and a player no name."""
    is_old = year == 2018
    config = {"unitInformation": [{"stability" if is_old else "startHealth": 60}] * 6}
    units = [[[3, 13, 30, "1"]], [], [], [[5, 8, 15, "2"], [5, 8, 15, "3"]], [], [], []]
    units += [] if is_old else [[[3, 13, 0, "4"]]]
    players = [{"crashed": False} | ({} if is_old else {"name": name}) for name in ("north", "south")]
    states = [
        {
            "turnInfo": [kind, turn, 0, 0][: 3 if is_old else 4],
            "p1Stats": [health, 25, 5, 0],
            "p2Stats": [health - 7 * turn, 25, 5, 0],
            "p1Units": units,
            "p2Units": [[] for _ in units],
            "events": {"attack": [[[3, 13], [4, 14], 2, 2, "1", "9", 1]]},
        }
        for kind, turn in [(0, 0), (1, 0), (0, 1), (2, 1)]
    ]
    states[-1]["endStats"] = {"winner": winner, "player1": players[0], "player2": players[1] | second}
    return "\r\n" + "".join(json.dumps(line) + "\r\n" for line in [config, *states])


@pytest.fixture(scope="module")
def reader():
    return with_reader(find_game(str(EXAMPLE)))


def test_replays_of_both_formats_are_read_with_a_turn_to_a_chapter(reader):
    text = replay(2018, 1, health=40) + replay(2025, 2, timeout_death=True)

    old, new = read_records(reader, text.encode("utf-8-sig"))

    assert (old.names, [(seat.rank, seat.score) for seat in old.seats]) == (
        ["Player 1", "Player 2"],
        [(1, 40), (2, 33)],
    )
    assert (new.names, [(seat.rank, seat.fault) for seat in new.seats]) == (
        ["north", "south"],
        [(1, None), (2, "timeout")],
    )
    outcome = new.replay()
    assert [chapter["turn"] for chapter in outcome.setup["chapters"]] == [0, 2]
    assert (outcome.frames[1]["structures"], outcome.frames[1]["stacks"]) == (
        [[0, 0, 3, 13, 0.5, 1]],
        [[0, 3, 5, 8, 2]],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (replay(2025, 1)[:-400], "Line 6"),
        ("[1]\n", "configuration first"),
        ('{"unitInformation": [1], "endStats": 1}', "Line 1"),
    ],
)
def test_a_damaged_replay_is_refused_with_the_reason(reader, text, message):
    with pytest.raises(InputError, match=f"The game cannot read this file. .*{message}"):
        list(read_records(reader, text.encode()))


def test_an_import_keeps_the_game_for_its_viewer_and_a_longer_file_adds_to_it(db, reader):
    first = replay(2025, 1).encode()
    arguments = {"game": "terminal", "filename": "all.replay", "reader": reader}

    begun = import_results(SYSTEM, first, "practice", **arguments)
    extended = import_results(SYSTEM, first + replay(2025, 2).encode(), "practice", **arguments)

    assert (begun.added, begun.replays, extended.added, extended.known, extended.replays) == (1, 1, 1, 1, 1)
    assert known_game("terminal").viewer


def test_a_match_is_played_through_relays_once_the_engine_is_there(tmp_path):
    folder = Path(shutil.copytree(EXAMPLE, tmp_path / "terminal"))
    build_host = open_build_host()

    def play(*scripts):
        game = find_game(str(folder))
        bots = [build_bot(build_host, Upload("algo", "run.sh", f"#!/bin/sh\n{each}\n".encode())) for each in scripts]
        played = play_bots(build_host, game, bots, game.maps()[0], 1)
        assert b"endStats" in gzip.decompress(played.files[played.report.record])
        return [(seat.rank, seat.score, seat.fault) for seat in played.report.seats]

    with pytest.raises(HostFailure, match=r"engine\.jar is missing\. Copy it from your own Terminal starter kit"):
        play("cat", "cat")
    subprocess.run(["/usr/bin/javac", "-d", tmp_path, Path(__file__).with_name("StandIn.java")], check=True)
    subprocess.run(["/usr/bin/jar", "cfe", folder / "engine.jar", "StandIn", "StandIn.class"], cwd=tmp_path, check=True)
    (folder / "game-configs.json").write_text('{"unitInformation": []}')

    assert play("read -r _; echo 3; cat", "read -r _; echo 8; cat") == [(2, 22, None), (1, 27, None)]
    assert play("exit 1", "exit 1") == [(1, 30, "crash"), (1, 30, "crash")]
