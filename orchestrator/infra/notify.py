"""Tells browsers, after the commit, that something changed. They then read the current state.

A lost announcement loses nothing, so a Redis that is down never fails or delays a write.
"""

import asyncio
import logging
import threading
import time
from functools import partial

from channels.layers import get_channel_layer
from django.db import transaction

log = logging.getLogger(__name__)

PAUSE = 0.1
"""Changes that come within this many seconds of an announcement share the next."""

_pending: dict[str, bool] = {}
_changed = threading.Condition()
_sending = threading.Lock()
_sender: threading.Thread | None = None


def competition_changed(slug: str, public: bool = True) -> None:
    """A change that is not public is told to organisers only: even its timing says something."""
    transaction.on_commit(partial(_enqueue, f"competition.{slug}", public))


def bot_changed(public_id: str) -> None:
    transaction.on_commit(partial(_enqueue, f"bot.{public_id}", True))


def flush() -> None:
    """Wait for announcements to leave; for commands that are about to exit."""
    with _changed:
        _changed.wait_for(lambda: not _pending, timeout=2)
    if _sending.acquire(timeout=2):
        _sending.release()


def _enqueue(group: str, public: bool) -> None:
    global _sender
    with _changed:
        _pending[group] = public or _pending.get(group, False)
        if _sender is None or not _sender.is_alive():
            _sender = threading.Thread(target=_send_for_ever, name="announcer", daemon=True)
            _sender.start()
        _changed.notify_all()


def _send_for_ever() -> None:
    # One loop for life keeps one Redis connection; async_to_sync would open a new one for each call.
    loop = asyncio.new_event_loop()
    while True:
        with _changed:
            _changed.wait_for(lambda: _pending)
            batch = dict(_pending)
            _pending.clear()
            _sending.acquire()
            _changed.notify_all()
        try:
            loop.run_until_complete(_send(batch))
        except Exception as error:
            log.info("Browsers could not be told of a change: %s", error)
        finally:
            _sending.release()
        time.sleep(PAUSE)


async def _send(batch: dict[str, bool]) -> None:
    layer = get_channel_layer()
    for group, public in batch.items():
        await asyncio.wait_for(layer.group_send(group, {"type": "changed", "public": public}), timeout=5)
