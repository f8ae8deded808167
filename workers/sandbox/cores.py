"""A core for each slot, shared out among all the Ringside processes of a host."""

import fcntl
import itertools
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

MAX_SHARERS = 64


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def stolen_seconds() -> float:
    """How long, since boot, a hypervisor has kept this thread's core from running. With several cores, the mean."""
    if sys.platform != "linux":
        return 0.0
    names = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    with suppress(OSError), open("/proc/stat") as stat:
        rows = map(str.split, itertools.takewhile(lambda line: line.startswith("cpu"), stat))
        return sum(int(row[8]) for row in rows if row[0] in names) / len(names) / os.sysconf("SC_CLK_TCK")
    return 0.0


@contextmanager
def own_core() -> Iterator[None]:
    """Keep this thread, and every sandbox that it starts, on the least shared core.

    The referee shares that core with its bots at no cost to them: it sleeps while they think.
    """
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    # Where claims cannot be shared, as between containers, it helps to start from the scheduler's own choice.
    with open("/proc/thread-self/stat", "rb") as stat:
        current = int(stat.read().rpartition(b")")[2].split()[36])
    cores = sorted(allowed, key=lambda core: core != current)
    with ExitStack() as held:
        claims = itertools.product(range(MAX_SHARERS), cores)
        core = next((core for sharers, core in claims if _claim(f"ringside-core-{core}-{sharers}", held)), cores[0])
        os.sched_setaffinity(0, {core})
        held.callback(os.sched_setaffinity, 0, allowed)
        yield


def _claim(name: str, held: ExitStack) -> bool:
    """A lock that is freed when its holder dies.

    An abstract socket's name needs no file, but containers do not see each other's: they share RINGSIDE_CORE_CLAIMS.
    """
    with ExitStack() as trying, suppress(OSError):
        if folder := os.environ.get("RINGSIDE_CORE_CLAIMS"):
            fcntl.flock(trying.enter_context(open(f"{folder}/{name}", "ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        else:
            trying.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0{name}")
        held.push(trying.pop_all())
        return True
    return False
