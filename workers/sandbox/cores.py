"""A core for each slot, shared out among all the Ringside processes of a host."""

import itertools
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def own_core() -> Iterator[None]:
    """Keep this thread, and every sandbox that it starts, on the least shared core.

    The referee shares that core with its bots at no cost to them: it sleeps while they think.
    """
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    # Containers cannot see each other's claims, so each starts from where the scheduler has put it.
    with open("/proc/thread-self/stat", "rb") as stat:
        current = int(stat.read().rpartition(b")")[2].split()[36])
    cores = sorted(allowed, key=lambda core: core != current)
    # An abstract socket's name is a lock that needs no file and is freed when its holder dies.
    with socket.socket(socket.AF_UNIX) as claim:
        for sharers, core in itertools.product(range(64), cores):
            try:
                claim.bind(f"\0ringside-core-{core}-{sharers}")
                break
            except OSError:
                continue
        os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)
