"""Are clocks fair on a busy host? Run: .venv/bin/python benchmarks/fair_clocks.py

Beside four busy loops, a bot that computes for half of its limit must never time out, and one that computes for
1.5 times its limit always must. The loops and the match all share one core. Exits with 1 if either fails.
RINGSIDE_CGROUPS=off measures the sandbox that an ordinary user gets.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from games.interface import Fault
from games.registry import find_game
from workers.building.build_host import BuildHost
from workers.cache import Cache
from workers.contract import Limits, SeatReport
from workers.local import Upload, build_bot, play_bots
from workers.sandbox.host import find_host

START_UP_TURNS = 2
"""These have a longer limit, so the bots rest in them and they are not counted."""
BOT = """
import sys, time
turn = 0
for line in sys.stdin:
    if line.strip() == "go":
        turn += 1
        until = time.process_time() + ({seconds} if turn > {start_up} else 0)
        while time.process_time() < until:
            pass
        print("go", flush=True)
"""
BUSY_LOOP = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"


def play(build_host: BuildHost, limit: float, share: float, turns: int) -> SeatReport:
    game = find_game("planet-wars")
    sources = [BOT.format(seconds=seconds, start_up=START_UP_TURNS) for seconds in (share * limit, 0)]
    bots = [build_bot(build_host, Upload("bot", "MyBot.py", source.encode())) for source in sources]
    limits = Limits(turn_seconds=limit, max_turns=START_UP_TURNS + turns)
    return play_bots(build_host, game, bots, game.maps()[0], 1, limits).report.seats[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--limit", type=float, default=0.04, help="seconds a turn; a short one is the harder test")
    parser.add_argument("--turns", type=int, default=1000, help="of the bot within its limit")
    parser.add_argument("--games", type=int, default=50, help="of the bot over its limit")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with ExitStack() as held:
        build_host = BuildHost(find_host(), Cache(Path(held.enter_context(tempfile.TemporaryDirectory()))))
        for _ in range(4):
            held.callback(held.enter_context(subprocess.Popen([sys.executable, "-c", BUSY_LOOP])).kill)
        started = time.monotonic()
        within = play(build_host, options.limit, 0.5, options.turns)
        seconds = time.monotonic() - started
        over = [play(build_host, options.limit, 1.5, 1) for _ in range(options.games)]
    charged = within.turn_ms[START_UP_TURNS:] or [0.0]
    caught = sum(seat.fault is Fault.TIMEOUT and len(seat.turn_ms) > START_UP_TURNS for seat in over)
    print(f"Sandbox: {build_host.host.isolation}. Limit: {options.limit * 1000:g} ms a turn.")
    print(f"Half the limit: {within.fault or 'no timeout'} in {len(charged):,} turns.")
    print(f"  A turn lasted {seconds * 1000 / len(charged):.0f} ms on average.")
    print(f"  It was charged {statistics.median(charged):.1f} ms at the median, and {max(charged):.1f} ms at most.")
    print(f"1.5 times the limit: timed out on its first such turn in {caught} of {len(over)} games.")
    return int(bool(within.fault) or caught < len(over))


if __name__ == "__main__":
    sys.exit(main())
