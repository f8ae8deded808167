from contextlib import ExitStack
from pathlib import Path

import games
from games.machine import Referee
from games.runtimes.pins import read_lock
from workers.contract import Limits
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
