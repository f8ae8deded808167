"""Runs the real commands on a scratch data folder, and looks at their processes and their database."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

BOT = Path(__file__).with_name("bots") / "shuttle.c"


def competition_file(folder: Path, sources: list[str], rounds: int, stage: str = "", limits: str = "") -> Path:
    names = [f"bot{number}.c" for number in range(len(sources))]
    for name, source in zip(names, sources, strict=True):
        (folder / name).write_text(source)
    file = folder / "benchmark.toml"
    file.write_text(
        f'name = "Benchmark"\ngame = "planet-wars"\nseed = 1\nbots = {json.dumps(names)}\n[limits]\n{limits}\n'
        f'[[stages]]\nformat = "round-robin"\nrounds = {rounds}\n{stage}\n'
    )
    return file


@contextmanager
def ringside(*arguments: object, **variables: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "ringside", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | variables) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def query(data: Path, statement: str) -> list[Any]:
    """Empty until the database exists."""
    address = f"file:{data}/ringside.sqlite3?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute(statement).fetchall()
    return []


def played(data: Path) -> int:
    return sum(done for (done,) in query(data, "SELECT done FROM orchestrator_round"))


def processes(root: int) -> Iterator[tuple[str, int]]:
    """The role and id of each process of a stack, bots aside."""
    with suppress(OSError):
        words = Path(f"/proc/{root}/cmdline").read_text().split("\0")
        if "bwrap" in " ".join(words[:8]):
            return
        roles = {"site": "site", "coordinator": "coordinator", "workers": "worker", "redis-server": "redis"}
        yield next((role for word, role in roles.items() if word in words or word in words[0]), "other"), root
        for children in Path(f"/proc/{root}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from processes(int(child))


def cpu_seconds(pid: int) -> tuple[float, float]:
    """Its own, and that of its children that have ended."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        user, system, child_user, child_system = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15])
        return user + system, child_user + child_system
    return 0, 0


def machine_cpu_seconds() -> float:
    user, nice, system, _, _, interrupts, soft = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + interrupts + soft) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid: int, measure: str) -> float:
    """`Pss` divides each shared page among its users, and `Rss` counts it for each."""
    with suppress(OSError, StopIteration):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{measure}:")) / 1024
    return 0
