"""What the kernel is asked to do when one of a worker's processes ends."""

import ctypes
import signal
import sys
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def _prctl(option: int, value: int) -> None:
    arguments: list[Any] = [ctypes.c_ulong(number) for number in (value, 0, 0, 0)]
    ctypes.CDLL(None).prctl(option, *arguments)


def adopt_orphans() -> None:
    """bubblewrap leaves each sandbox's pid 1 unreaped, and a container may have no init to do it."""
    if sys.platform == "linux":
        _prctl(PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent(by: signal.Signals) -> None:
    _prctl(PR_SET_PDEATHSIG, by)
