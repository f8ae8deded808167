"""Times a result from its commit to its arrival at each of 1,000 sockets on the competition page, five of them stalled.

.venv/bin/python benchmarks/sockets.py

The site and Redis are real processes on the loopback address. The competition has 28 bots and 41,580 matches, and gains
ten results a second. Exits with 1 unless the p99 is under 500 ms and the site uses at most half a core.
"""

import argparse
import asyncio
import gc
import os
import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import quantiles

import season
from websockets.asyncio.client import ClientConnection, connect

from ringside.cli.options import start_django

Arrivals = list[tuple[int, float]]
"""The count of matches that each message showed, and when it came."""


@contextmanager
def process(*command: str, pass_fds: tuple[int, ...] = ()) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, pass_fds=pass_fds) as running:
        try:
            yield running
        finally:
            running.terminate()


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@cache
def matches_shown(message: bytes) -> int:
    found = re.search(rb"Matches played</dt><dd>([\d,]+)", zlib.decompress(message))
    return int(found[1].replace(b",", b"")) if found else 0


def commit_results(count: int, per_second: float) -> Arrivals:
    from django.db import transaction

    from orchestrator.importing import imported
    from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
    from orchestrator.infra import notify
    from orchestrator.models import Stage

    stage = Stage.objects.get(competition__slug=season.SLUG)
    commits = []
    played = stage.matches.count()
    started = time.monotonic()
    for number in range(count):
        time.sleep(max(started + number / per_second - time.monotonic(), 0))
        seats = (PlayedSeat(f"bot-{number % 14 + 1}", 1), PlayedSeat(f"bot-{number % 13 + 15}", 2))
        with transaction.atomic():
            imported.add(stage, [PlayedGame(0, "", stage.planned_rounds, "vela", seats, 100)])
            notify.competition_changed(season.SLUG)
        commits.append((played + number + 1, time.monotonic()))
    return commits


async def measure(port: int, site: int, options: argparse.Namespace) -> tuple[list[float], float]:
    address = f"ws://127.0.0.1:{port}/ws/c/{season.SLUG}/"
    origin = f"http://127.0.0.1:{port}"
    heard: list[Arrivals] = []

    async def listen(websocket: ClientConnection, arrivals: Arrivals) -> None:
        async for message in websocket:
            if count := matches_shown(message):
                arrivals.append((count, time.monotonic()))

    sockets = []
    listeners = []
    for number in range(options.sockets):
        stalls = number < options.stalled
        line = socket.socket()
        if stalls:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        line.connect(("127.0.0.1", port))
        sockets.append(await connect(address, sock=line, origin=origin, ping_interval=None, open_timeout=120))
        await sockets[-1].recv()
        if stalls:
            sockets[-1].transport.pause_reading()
        else:
            heard.append([])
            listeners.append(asyncio.create_task(listen(sockets[-1], heard[-1])))

    gc.disable()  # A pause of the listeners would be counted against the site.
    started = time.monotonic()
    used = cpu_seconds(site)
    commits = await asyncio.to_thread(commit_results, round(options.seconds * options.rate), options.rate)
    share = (cpu_seconds(site) - used) / (time.monotonic() - started)
    async with asyncio.timeout(30):
        while not all(arrivals and arrivals[-1][0] >= commits[-1][0] for arrivals in heard):
            await asyncio.sleep(0.1)
    for listener in listeners:
        listener.cancel()
    for websocket in sockets:
        websocket.transport.abort()
    delays = [arrivals[bisect_left(arrivals, (count,))][1] - at for arrivals in heard for count, at in commits]
    return delays, share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sockets", type=int, default=1000)
    parser.add_argument("--stalled", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--rate", type=float, default=10, help="results a second")
    parser.add_argument("--rounds", type=int, default=110)
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder from season.py, which gains results")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as listener:
        os.environ["RINGSIDE_REDIS_URL"] = f"unix://{scratch}/redis"
        start_django(options.data or Path(scratch, "data"))
        season.build(options.rounds)
        # The kernel would otherwise take megabytes for a stalled socket, and the site would never feel it.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32 * 1024)
        fd = listener.fileno()
        with (
            process("redis-server", "--port", "0", "--unixsocket", f"{scratch}/redis", "--save", ""),
            process(sys.executable, "-m", "ringside", "site", "--fd", str(fd), pass_fds=(fd,)) as site,
        ):
            delays, share = asyncio.run(measure(listener.getsockname()[1], site.pid, options))

    cuts = [1000 * cut for cut in quantiles(delays, n=100)]
    print(
        f"{options.sockets:,} sockets, {options.stalled} stalled; {options.rate:g} results a second; "
        f"{len(delays):,} deliveries"
    )
    print(f"Commit to arrival: median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, worst {1000 * max(delays):.0f} ms")
    print(f"The site used {share:.0%} of a core.")
    return 0 if cuts[98] < 500 and share <= 0.5 else 1


if __name__ == "__main__":
    sys.exit(main())
