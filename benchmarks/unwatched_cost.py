"""Counts the instructions that being ready to stream adds to a match that nobody watches.

.venv/bin/python benchmarks/unwatched_cost.py

Valgrind, which must be 3.20 or later, counts the worker's process alone, so the work of bots does not dilute the
figure. Each game is played as it ships, and again as one that cannot stream. A run of one match is subtracted from a
run of many. These quick matches end before the worker first asks the site whether anybody watches. Exits with 1
unless each costs under 2% more.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

from games.interface import Game
from games.registry import find_game
from workers import local
from workers.building.build_host import BuildHost
from workers.contract import Limits, MatchOrder
from workers.playing.runner import Played, play_match
from workers.sandbox import syscalls
from workers.service import live
from workers.service.client import Client

CASES = {
    "planet-wars": (["greedy", "rulebook"], 100),
    "scrimmage": (["rulebook", "rulebook"], 2),
    str(Path(__file__).parents[1] / "games/folder/scaffold"): (["random"] * 4, 100),
}
"""The bots, and enough matches to outweigh the noise in Python's start."""


def as_a_worker(build_host: BuildHost, game: Game, order: MatchOrder, *rest: Any) -> Played:
    with live.broadcasting(Client("http://127.0.0.1", "worker", ""), "", game, order) as broadcast:
        return play_match(build_host, game, order, *rest, broadcast=broadcast)


def signal_by_number(pidfd: int, number: int) -> None:
    """Valgrind lacks pidfd_send_signal."""
    pid = int(re.findall(r"Pid:\s+(-?\d+)", Path(f"/proc/self/fdinfo/{pidfd}").read_text())[0])
    if pid <= 0:
        raise ProcessLookupError
    os.kill(pid, number)


@mock.patch.object(syscalls, "pidfd_send_signal", signal_by_number)
def play(name: str, matches: int, streams: bool) -> None:
    game = replace(find_game(name), live=streams)
    host = local.open_build_host()
    bots = [local.build_bot(host, local.read_bot(f"house:{bot}", game)) for bot in CASES[name][0]]
    # Valgrind makes a match of a fraction of a second last for many.
    with mock.patch.object(local, "play_match", as_a_worker), mock.patch.object(live, "ASK_SECONDS", 3600):
        for seed in range(matches):
            played = local.play_bots(host, game, bots, game.maps()[0], seed, Limits(turn_seconds=30))
            assert not any(seat.fault for seat in played.report.seats)


def instructions(name: str, matches: int, streams: bool) -> int:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    command = [*counter, "--child-silent-after-fork=yes", sys.executable, __file__, "--matches", str(matches)]
    command += ["--play", name, *(["--streams"] if streams else [])]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONHASHSEED": "0"})
    if done.returncode:
        raise SystemExit(done.stderr)
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", done.stderr)[-1].replace(",", ""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--matches", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--play", help=argparse.SUPPRESS)
    parser.add_argument("--streams", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.play:
        play(options.play, options.matches, options.streams)
        return 0

    extras = []
    for name, (_, matches) in CASES.items():
        play(name, 1, True)  # Builds the bots.
        start = instructions(name, 1, False)
        plain, ready = (instructions(name, matches + 1, streams) - start for streams in (False, True))
        extras.append(ready / plain - 1)
        print(f"{Path(name).name}: {plain / matches / 1e6:,.1f} million a match, {extras[-1]:+.2%} when ready")
    return int(max(extras) >= 0.02)


if __name__ == "__main__":
    sys.exit(main())
