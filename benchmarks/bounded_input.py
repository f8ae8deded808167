"""What it costs to refuse input that is past a limit, and to read input at its usual size and at ten times that.

Each case runs in a process of its own. The figures are its CPU time, and the peak memory of the whole process.

python benchmarks/bounded_input.py
"""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from itertools import permutations
from pathlib import Path
from typing import Any

import django

sys.path.insert(0, str(Path(__file__).parents[1]))
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from games.errors import HostFailure, InputError
from games.planet_wars.protocol import StateWriter
from games.planet_wars.rules import Layout, Planet, World
from tests.fuzz.oversized import CASES, archives, frames, results
from tests.fuzz.parsers import play_script, zipped

TURNS = 200


def write_states(planets: int) -> None:
    """Every planet sends a ship to every other on every turn."""
    layout = Layout(tuple(Planet(3 * (n % 7), 3 * (n // 7), 1, 10**6, 1) for n in range(planets)), ())
    world = World(layout)
    writer = StateWriter(world, ())
    for _ in range(TURNS):
        writer.states()
        writer.add(world.advance(dict.fromkeys(permutations(range(planets), 2), 1)))


def table(games: int) -> bytes:
    return b"winner,loser\n" + b"".join(b"a%d,b%d\n" % (game % 30, game % 29) for game in range(games))


def upload(files: int) -> bytes:
    return zipped({f"bot/{number}.py": b"pass\n" * 200 for number in range(files)})


WITHIN_LIMITS: dict[str, tuple[Callable[[Any], Any], Callable[[], Any]]] = {
    "28,000 results": (results, lambda: table(28_000)),
    "280,000 results": (results, lambda: table(280_000)),
    "an upload of 400 files": (archives, lambda: upload(400)),
    "an upload of 4,000 files": (archives, lambda: upload(4000)),
    "2 MB of frames": (play_script, lambda: frames(2)),
    "25 MB of frames": (play_script, lambda: frames(25)),
    "one frame of 24 MB": (play_script, lambda: frames(25, cells=4_200_000)),
    "240 fleets a turn": (write_states, lambda: 16),
    "2,450 fleets a turn": (write_states, lambda: 50),
}


def measure(name: str) -> None:
    read, make, *_ = (CASES | WITHIN_LIMITS)[name]
    content = make()
    outcome = "read"
    started = time.process_time()
    try:
        read(content)
    except (InputError, HostFailure):
        outcome = "refused"
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name:44} {outcome:8} {seconds:6.2f} s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    for case in CASES | WITHIN_LIMITS:
        process = multiprocessing.get_context("fork").Process(target=measure, args=[case])
        process.start()
        process.join()
