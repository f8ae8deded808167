"""How long uploads wait while a large file is imported beside a running SQLite site.

.venv/bin/python benchmarks/import_beside_site.py              about three minutes

Half of a file is imported as a new competition, and then the whole file as its longer copy. Meanwhile a bot is uploaded
through the API four times a second, and another connection takes the write lock as often. Exits with 1 if an upload
fails.
"""

import argparse
import random
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import local_stack

from ringside.cli.options import start_django

BOTS = 28
MAPS = 10
PAUSE = 0.25


def write_games(file: Path, count: int) -> None:
    rng = random.Random(1)
    with file.open("w") as rows:
        rows.write("round,map,winner,loser\n")
        for game in range(count):
            number = game // (BOTS * (BOTS - 1) // 2)
            winner, loser = rng.sample(range(BOTS), 2)
            rows.write(f"{number + 1},map{number % MAPS},bot{winner},bot{loser}\n")


def administrators_token(data: Path) -> str:
    start_django(data)
    from orchestrator.access import viewer_of
    from orchestrator.commands.tokens import create_token
    from orchestrator.models import User

    return create_token(viewer_of(User.objects.create_superuser("benchmark")), "benchmark")


def lock_waits(data: Path, importing: subprocess.Popen[bytes]) -> list[float]:
    waits = []
    with closing(sqlite3.connect(data / "ringside.sqlite3", timeout=300, isolation_level=None)) as database:
        while importing.poll() is None:
            began = time.monotonic()
            database.execute("BEGIN IMMEDIATE")
            waits.append(time.monotonic() - began)
            database.execute("ROLLBACK")
            time.sleep(PAUSE)
    return waits


def upload_times(site: httpx.Client, importing: subprocess.Popen[bytes]) -> list[float]:
    times = []
    while importing.poll() is None:
        name = f"bot {time.monotonic_ns()}"
        answer = site.post("bots", data={"name": name, "game": "planet-wars"}, files={"file": ("a.py", f"# {name}")})
        times.append(answer.raise_for_status().elapsed.total_seconds())
        time.sleep(PAUSE)
    return times


def measure(label: str, data: Path, file: Path, site: httpx.Client) -> None:
    began = time.monotonic()
    command = local_stack.ringside("import", file, "--slug", "season", "--data", data)
    with ThreadPoolExecutor() as beside, command as importing:
        waits = beside.submit(lock_waits, data, importing)
        uploads = sorted(upload_times(site, importing))
    if importing.returncode:
        sys.exit("The import failed.")
    print(
        f"{label}: {time.monotonic() - began:.0f} s. Longest wait for the lock: {max(waits.result()):.2f} s. "
        f"{len(uploads)} uploads: median {uploads[len(uploads) // 2]:.2f} s, longest {uploads[-1]:.2f} s."
    )


def wait_for(site: httpx.Client) -> None:
    for _ in range(240):
        with suppress(httpx.TransportError):
            site.get("me")
            return
        time.sleep(PAUSE)
    sys.exit("The site did not start.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=200_000)
    games = parser.parse_args().games
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        file = Path(folder, "games.csv")
        site = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1/", timeout=120, trust_env=False)
        with local_stack.ringside("up", "--port", port, "--slots", 1, "--data", data), site:
            wait_for(site)
            site.headers["Authorization"] = f"Bearer {administrators_token(data)}"
            write_games(file, games // 2)
            measure(f"{games // 2:,} games", data, file, site)
            write_games(file, games)
            measure(f"{games - games // 2:,} more", data, file, site)


if __name__ == "__main__":
    main()
