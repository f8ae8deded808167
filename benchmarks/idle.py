"""What `ringside up` costs with nothing to do, and how soon it then starts work. It heeds DATABASE_URL.

.venv/bin/python benchmarks/idle.py
.venv/bin/python benchmarks/idle.py --postgresql-pid PID     counts that server's processes too

A small tournament is played first, so that the site has a history and every process has been used. The share of a core
is the CPU time of all of the stack's threads over two minutes, which hold one resting pass. Then a round is added to
the finished stage, and timed from its commit to the first claim. Each figure is the median of three.
"""

import argparse
import socket
import statistics
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from local_stack import BOT, competition_file, processes, ringside

from ringside.cli.options import start_django

SETTLING_SECONDS = 35
"""The coordinator stays awake for a while after its last work."""
SLUG = "benchmark"


def cpu_by_role(stack: int, postgresql: int | None) -> Counter[str]:
    """In nanoseconds."""
    roles = [*processes(stack), *(("postgresql", pid) for _, pid in processes(postgresql or -1))]
    used = Counter[str]()
    for role, pid in roles:
        for thread in Path(f"/proc/{pid}/task").glob("*/schedstat"):
            with suppress(OSError):
                used[role] += int(thread.read_text().split()[0])
    return used


def seconds_to_first_claim() -> float:
    from orchestrator.access import SYSTEM
    from orchestrator.commands.stages import set_rounds
    from orchestrator.models import Attempt, Stage

    stage = Stage.objects.get()
    set_rounds(SYSTEM, SLUG, 1, stage.planned_rounds + 1)
    asked = time.monotonic()
    while not Attempt.objects.filter(match__round__number=stage.planned_rounds + 1).exists():
        time.sleep(0.01)
    return time.monotonic() - asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--postgresql-pid", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as free:
        folder = Path(name)
        port = free.getsockname()[1]
        free.close()
        file = competition_file(folder, [BOT.read_text()] * 3, rounds=2)
        with ringside("run", file, "--data", folder / "data") as run:
            run.wait()
        with ringside("up", "--data", folder / "data", "--port", port) as stack:
            start_django(folder / "data", migrate=False)
            time.sleep(SETTLING_SECONDS)
            shares = []
            for _ in range(3):
                before = cpu_by_role(stack.pid, arguments.postgresql_pid)
                time.sleep(arguments.seconds)
                used = cpu_by_role(stack.pid, arguments.postgresql_pid) - before
                percent = {role: spent / arguments.seconds / 1e7 for role, spent in sorted(used.items())}
                shares.append(sum(percent.values()))
                print(", ".join(f"{role} {share:.2f}%" for role, share in percent.items()), flush=True)
            waits = []
            for _ in range(3):
                time.sleep(SETTLING_SECONDS if waits else 0)
                waits.append(seconds_to_first_claim())
    print(f"Idle: {statistics.median(shares):.2f}% of a core. Work starts after {statistics.median(waits):.2f} s.")


if __name__ == "__main__":
    main()
