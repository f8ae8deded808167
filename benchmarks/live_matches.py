"""Times frames from a referee to 200 viewers of one match, and looks for any effect of viewers on the match.

.venv/bin/python benchmarks/live_matches.py

The whole stack runs on the loopback address. A referee stamps each 2 kB frame with the time, twenty times a second. The
match is played unwatched; then with the viewers, five of them stalled; then again with Redis frozen from half-way on.
Exits with 1 unless the p99 with Redis is under 500 ms, and all three have the same moves and lengths within 5%.
"""

import argparse
import asyncio
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import quantiles
from typing import Any
from urllib.request import urlopen

import local_stack
from websockets.asyncio.client import ClientConnection, connect

GAME = (
    'name = "Ticker"\nseats = 2\nmax_turns = 400\nlive = true\n[referee]\nlanguage = "python"\nentry = "referee.py"\n'
)
REFEREE = """import time
from ringside_referee import Match
match = Match()
for turn in range(match.max_turns):
    moves = [seat.ask(str(turn)) for seat in match.seats]
    match.frame({"at": time.time(), "moves": moves, "board": match.random.randbytes(1000).hex()})
match.finish([1, 0])
"""
BOT = "import sys, time\nfor line in sys.stdin:\n    time.sleep(0.025)\n    print(int(line) % 7, flush=True)\n"
COMPETITION = (
    'name = "Live"\ngame = "./ticker"\nseed = 1\nbots = ["a.py", "b.py"]\n[[stages]]\nformat = "round-robin"\n'
)
SETTLING_SECONDS = 3
"""Frames from before every viewer was there are caught up with, and not timed."""


async def watch(port: int, match_id: str, viewers: int, stalled: int, half_way: Callable[[], None]) -> list[float]:
    delays: list[float] = []

    async def listen(websocket: ClientConnection) -> None:
        async for message in websocket:
            now = time.time()
            delays.extend(now - frame["at"] for frame in json.loads(message)["frames"] if frame["at"] > since)

    sockets = []
    for number in range(viewers + stalled):
        line = socket.socket()
        if number < stalled:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        line.connect(("127.0.0.1", port))
        address = f"127.0.0.1:{port}"
        sockets.append(await connect(f"ws://{address}/ws/m/{match_id}/", sock=line, origin=f"http://{address}"))
        if number < stalled:
            sockets[-1].transport.pause_reading()
    since = time.time() + SETTLING_SECONDS
    gc.disable()  # A pause of the listeners would be counted against the site.
    asyncio.get_running_loop().call_later(10, half_way)
    async with asyncio.timeout(120):
        await asyncio.gather(*map(listen, sockets[stalled:]))
    for websocket in sockets:
        websocket.transport.abort()
    return delays


def first_match(data: Path, state: str) -> str:
    deadline = time.monotonic() + 120
    while not (rows := local_stack.query(data, f"SELECT public_id FROM orchestrator_match WHERE state = '{state}'")):
        if time.monotonic() > deadline:
            raise SystemExit(f"No match became {state}.")
        time.sleep(0.05)
    return str(rows[0][0])


def measure(viewers: int, stalled: int, loses_redis: bool) -> tuple[list[float], list[Any]]:
    """The delays, and the replay's frames."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "ticker").mkdir()
        files = {"ticker/game.toml": GAME, "ticker/referee.py": REFEREE, "a.py": BOT, "b.py": BOT}
        for name, text in (files | {"live.toml": f"{COMPETITION}rounds = 2\n"}).items():
            (folder / name).write_text(text)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = ("run", folder / "live.toml", "--data", folder / "data", "--slots", 1, "--port", port)
        with local_stack.ringside(*command) as run:
            match_id = first_match(folder / "data", "running")
            redis = next(pid for role, pid in local_stack.processes(run.pid) if role == "redis")
            try:
                half_way = partial(os.kill, redis, signal.SIGSTOP if loses_redis else 0)
                delays = asyncio.run(watch(port, match_id, viewers, stalled, half_way))
                first_match(folder / "data", "done")
            finally:
                with suppress(ProcessLookupError):
                    os.kill(redis, signal.SIGCONT)
            with urlopen(f"http://127.0.0.1:{port}/api/v1/matches/{match_id}/frames") as answer:
                return delays, json.load(answer)["frames"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--viewers", type=int, default=200)
    parser.add_argument("--stalled", type=int, default=5)
    options = parser.parse_args()
    crowd = (options.viewers, options.stalled)
    runs = {"Unwatched": measure(0, 0, False), "Watched": measure(*crowd, False), "No Redis": measure(*crowd, True)}

    lengths = []
    for name, (delays, frames) in runs.items():
        lengths.append(frames[-1]["at"] - frames[0]["at"])
        cuts = [1000 * cut for cut in quantiles(delays, n=100)] if delays else []
        timed = f"; {len(delays):,} deliveries, median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms" if cuts else ""
        print(f"{name}: {len(frames)} frames in {lengths[-1]:.2f} s{timed}")
    games = {json.dumps([frame | {"at": 0} for frame in frames]) for _, frames in runs.values()}
    print("The three games were the same." if len(games) == 1 else "The games differed.")
    is_quick = quantiles(runs["Watched"][0], n=100)[98] < 0.5
    return int(not (is_quick and len(games) == 1 and max(lengths) < 1.05 * lengths[0]))


if __name__ == "__main__":
    sys.exit(main())
