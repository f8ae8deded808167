"""Site processes and Redis on the loopback address, with no coordinator or worker, and results made up for them."""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import season

from ringside.cli.options import start_django


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rate", type=float, default=10, help="results a second")
    parser.add_argument("--rounds", type=int, default=110)
    parser.add_argument("--data", type=Path, metavar="DIR", help="keeps the season, which gains results")


@contextmanager
def process(*command: str, pass_fds: tuple[int, ...] = ()) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, pass_fds=pass_fds) as running:
        try:
            yield running
        finally:
            running.terminate()


@contextmanager
def sites(options: argparse.Namespace, count: int = 1) -> Iterator[dict[int, int]]:
    """Each one's port and process id, once it answers. DATABASE_URL chooses PostgreSQL."""
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["RINGSIDE_REDIS_URL"] = f"unix://{scratch}/redis"
        # As `ringside up` and the Docker image have them.
        os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
        stack.enter_context(process("redis-server", "--port", "0", "--unixsocket", f"{scratch}/redis", "--save", ""))
        start_django(options.data or Path(scratch, "data"))
        season.build(options.rounds)
        started = {}
        for _ in range(count):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=2048))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # The kernel would otherwise take megabytes for a stalled socket, and the site would never feel it.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32 * 1024)
            fd = listener.fileno()
            site = process(sys.executable, "-m", "ringside", "site", "--fd", str(fd), pass_fds=(fd,))
            started[listener.getsockname()[1]] = stack.enter_context(site).pid
        for port in started:
            with socket.create_connection(("127.0.0.1", port), timeout=120) as line:
                line.sendall(f"GET /c/{season.SLUG}/ HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                line.recv(100)
        yield started


def commit_results(options: argparse.Namespace) -> list[tuple[int, float]]:
    """Returns how many matches had been played after each commit, and when that was."""
    from django.db import transaction
    from django.db.models import Sum

    from orchestrator.importing import imported
    from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
    from orchestrator.infra import notify
    from orchestrator.models import Stage

    stage = Stage.objects.get(competition__slug=season.SLUG)
    names = list(stage.entries.values_list("entrant__bot__name", flat=True)[:28])
    game_map = stage.competition.maps.first().name
    played = stage.round_set.aggregate(done=Sum("done"))["done"]
    commits = []
    started = time.monotonic()
    for number in range(round(options.seconds * options.rate)):
        time.sleep(max(started + number / options.rate - time.monotonic(), 0))
        seats = (PlayedSeat(names[number % 14], 1), PlayedSeat(names[number % 13 + 14], 2))
        with transaction.atomic():
            imported.add(stage, [PlayedGame(0, "", stage.planned_rounds, game_map, seats, 100)])
            notify.competition_changed(season.SLUG)
        commits.append((played + number + 1, time.monotonic()))
    time.sleep(max(started + options.seconds - time.monotonic(), 0))
    return commits
