"""How busy 16 slots on four workers stay in a learning round robin of 28 bots that sleep.

.venv/bin/python benchmarks/busy_slots.py              about five minutes

A bot sleeps 50, 100 or 150 ms a turn for 10 turns, so a match lasts one to three seconds. A slot is busy from a claim
to its report, and the span runs from the first claim to the last report. Exits with 1 below 90%.
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import local_stack

from ringside.cli.options import start_django
from ringside.config import data_folder

BOTS = 28
WORKERS = 4
SLOTS_EACH = 4
ATTEMPTS = """
    SELECT started_at, ended_at, seconds, worker_id FROM orchestrator_attempt
    WHERE state = 'reported' AND match_id IN (SELECT id FROM orchestrator_match WHERE kind = 'stage')"""


def play(folder: Path, rounds: int) -> None:
    sources = [f"#define NAP_MS {50 * (1 + number % 3)}\n{local_stack.BOT.read_text()}" for number in range(BOTS)]
    file = local_stack.competition_file(folder, sources, rounds, stage="learning = true", limits="max_turns = 10")
    start_django(data := folder / "data")
    from orchestrator.access import SYSTEM
    from orchestrator.commands.workers import create_worker_token

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    joining = ["--server", f"http://127.0.0.1:{port}", "--token", create_worker_token(SYSTEM, "benchmark")]
    with ExitStack() as running:
        running.enter_context(local_stack.ringside("up", "--port", port, "--slots", SLOTS_EACH))
        await_workers(data, 1)
        joining += ["--broker", f"redis+socket://{data_folder.redis_socket(data)}", "--slots", SLOTS_EACH]
        for number in range(1, WORKERS):
            own = ["--name", f"extra-{number}", "--cache", folder / f"cache-{number}"]
            running.enter_context(local_stack.ringside("worker", *joining, *own))
        await_workers(data, WORKERS)
        subprocess.run([sys.executable, "-m", "ringside", "run", file], stdout=subprocess.DEVNULL, check=True)


def await_workers(data: Path, count: int) -> None:
    deadline = time.monotonic() + 120
    while len(local_stack.query(data, "SELECT 1 FROM orchestrator_worker WHERE slots > 0")) < count:
        if time.monotonic() > deadline:
            raise SystemExit("The workers did not join.")
        time.sleep(0.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as folder:
        play(Path(folder), parser.parse_args().rounds)
        attempts = local_stack.query(Path(folder, "data"), ATTEMPTS)
    spans = [[datetime.fromisoformat(moment).timestamp() for moment in row[:2]] for row in attempts]
    seconds = max(end for _, end in spans) - min(start for start, _ in spans)
    busy = sum(played for _, _, played, _ in attempts) / (seconds * WORKERS * SLOTS_EACH)
    workers = len({worker for *_, worker in attempts})
    print(f"{len(spans):,} matches in {seconds:.0f} s on {workers} workers: slots {busy:.1%} busy")
    return int(busy < 0.9)


if __name__ == "__main__":
    raise SystemExit(main())
