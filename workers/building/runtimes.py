"""The languages' runtimes: current toolchains that runtimes.lock pins, and `ringside languages install` fetches."""

from functools import cache
from pathlib import Path

from games.runtimes import store
from games.runtimes.pins import Pin, read_lock

LOCK = Path(__file__).with_name("runtimes.lock")


@cache
def pinned_runtimes() -> dict[str, Pin]:
    """Empty on a platform that the lock does not cover."""
    return read_lock(LOCK)


def installed_runtimes() -> list[store.Runtime]:
    """Those that this release pins come first. Others, which an earlier release pinned, still play what they built."""
    runtimes = store.installed()
    current = {pin.id for pin in pinned_runtimes().values()} if runtimes else set()
    return sorted(runtimes, key=lambda runtime: runtime.id not in current)
