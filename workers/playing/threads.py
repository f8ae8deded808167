"""Threads that look after a match. A short one is over before they have anything to do, so it does without them."""

import os
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

DELAY_SECONDS = 0.1

_Request = tuple[threading.Event, Callable[[], None], str]
_queues: dict[int, SimpleQueue[_Request]] = {}
"""By process, since a fork has none of its parent's threads."""


def start_unless(done: threading.Event, target: Callable[[], None], name: str) -> None:
    """Run it in a thread of its own, one or two DELAY_SECONDS from now, unless `done` has been set by then."""
    if os.getpid() not in _queues:
        _queues[os.getpid()] = requests = SimpleQueue[_Request]()
        threading.Thread(target=_start_for_ever, args=[requests], name="starter", daemon=True).start()
    _queues[os.getpid()].put((done, target, name))


def _start_for_ever(requests: SimpleQueue[_Request]) -> None:
    while True:
        taken = [requests.get()]
        while not requests.empty():
            taken.append(requests.get())
        time.sleep(DELAY_SECONDS)
        for done, target, name in taken:
            while not done.is_set() and not _started(target, name):
                time.sleep(DELAY_SECONDS)


def _started(target: Callable[[], None], name: str) -> bool:
    try:
        threading.Thread(target=target, name=name, daemon=True).start()
    except RuntimeError:  # The host has no thread to spare just now.
        return False
    return True
