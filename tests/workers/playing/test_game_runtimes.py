from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

import games
from games.errors import HostFailure
from games.machine import Job, Referee
from games.runtimes import store
from games.runtimes.pins import read_lock
from tests.support.dice_game import game_with
from tests.workers.arena import zip_of
from workers.building.packages.sources import DirectSource
from workers.contract import Limits, PackageRules
from workers.local import Upload, build_bot, ensure_runtime, play_bots
from workers.playing.machine import GameMachine

CHESS = read_lock(Path(games.__file__).with_name("chess") / "runtime.lock")["chess"]
REPORTER = b"""
import os, chess
folder = os.environ["RINGSIDE_RUNTIME"]
print(chess.__version__, folder, os.path.exists(chess.__cached__), os.access(chess.__file__, os.W_OK))
"""


def test_a_referee_imports_its_runtimes_packages_ready_compiled_and_cannot_change_them(build_host, chess_runtime):
    with ExitStack() as held:
        machine = GameMachine(build_host, Limits(), held, lambda: None)
        referee = machine.start_referee(Referee({"main.py": REPORTER}, 256, relays=False, runtime=CHESS))

        assert referee.read(30).decode().split() == ["1.11.2", chess_runtime.mount_point, "True", "False"]


def agent(build_host, game, requirements="", modules="dice"):
    says = f"import {modules}\ninput()\nprint(*(each.VERSION for each in [{modules}]))"
    upload = Upload("agent", "agent.zip", zip_of({"agent.py": says, "requirements.txt": requirements}))
    return build_bot(build_host, replace(upload, game=game))


def ending(build_host, game, bots):
    return play_bots(build_host, game, bots, game.maps()[0], 1).report.ending


def test_a_launched_bots_requirements_add_to_its_games_runtime_or_shadow_it(build_host, index):
    game = game_with(index.runtime("dice", "2.0"))
    index.wheel("dice", "1.0")
    index.wheel("dice", "3.0")
    index.wheel("cup", "0.5", needs=["dice>=1"])
    host = replace(build_host, packages=DirectSource(build_host.cache, PackageRules()))
    said = []
    ensure_runtime(host, game, said.append)
    ensure_runtime(host, game, said.append)

    adds = agent(host, game, "cup", "dice, cup")
    shadows = agent(host, game, "dice<2")

    assert said == [
        "Dice needs its runtime, which is installed once.",
        "Fetching dice 2.0 from the package index (0 MB).",
        "Compiling the Python packages of dice, so that matches start sooner.",
    ]
    assert adds.program.packages.versions == {"cup": "0.5"}
    assert ending(host, game, [adds, shadows]) == "2.0 | 2.0 0.5 | 1.0"


def test_a_match_is_played_with_the_runtime_that_its_stage_pinned_and_no_other(build_host, index):
    old = index.runtime("dice", "1.0")
    game = game_with(index.runtime("dice", "2.0"))
    store.install([game.runtime])
    bots = [agent(build_host, game)] * 2
    pinned = replace(build_host, game_runtime=old.id)

    with pytest.raises(HostFailure, match=f"The runtime {old.id} is not installed"):
        ending(pinned, game, bots)
    store.install([old])

    assert ending(pinned, game, bots) == "1.0 | 1.0 | 1.0"
    assert ending(build_host, game, bots) == "2.0 | 2.0 | 2.0"


def test_a_job_finds_its_runtimes_programs_first(build_host, channel):
    pin = channel.publish("engine", "1.0", {"python3": "echo own $RINGSIDE_RUNTIME"})
    [runtime] = store.install([pin])

    with ExitStack() as held:
        job = GameMachine(build_host, Limits(), held, lambda: None).start(Job("python", ["python3"], {}, runtime=pin))

        assert job.read(30).decode().split() == ["own", runtime.mount_point]
