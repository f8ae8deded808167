"""Tells browsers, after the commit, that something changed. They then read the current state.

A lost announcement loses nothing, so a Redis that is down never fails or delays a write.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from channels.layers import get_channel_layer
from django.db import transaction
from redis import RedisError

log = logging.getLogger(__name__)

PAUSE = 0.1
"""Changes that come within this many seconds of an announcement share the next."""

_pending: dict[str, bool] = {}
_hurry = threading.Event()
_changed = threading.Condition()
_sending = threading.Lock()
_sender: threading.Thread | None = None


def competition_changed(slug: str, public: bool = True) -> None:
    """A change that is not public is told to organisers only: even its timing says something."""
    transaction.on_commit(partial(_enqueue, f"competition.{slug}", public))


def bot_changed(public_id: str) -> None:
    transaction.on_commit(partial(_enqueue, f"bot.{public_id}", True))


def stream_group(match_id: str) -> str:
    return f"stream.{match_id}"


def reply_group(attempt_id: str) -> str:
    return f"reply.{attempt_id}"


def at_once(group: str) -> None:
    """With no pause, for what a person is waiting on."""

    def send() -> None:
        _enqueue(group, True)
        _hurry.set()

    transaction.on_commit(send)


async def listen(group: str, changed: Callable[[bool], None]) -> None:
    """Until it is cancelled. `changed` is told whether the change is public."""
    layer = get_channel_layer()
    while True:
        try:
            channel = await layer.new_channel()
            try:
                await layer.group_add(group, channel)
                # Something may have changed just before the subscription.
                changed(True)
                while True:
                    changed((await layer.receive(channel))["public"])
            finally:
                with suppress(RedisError, OSError):
                    await layer.group_discard(group, channel)
        except (RedisError, OSError) as error:
            log.warning("Live pages of %s are waiting for Redis: %s", group, error)
            await asyncio.sleep(2)


@asynccontextmanager
async def listening(group: str) -> AsyncIterator[Callable[[float], Awaitable[None]]]:
    """Gives a function that waits for the group's next change, or else for so many seconds."""
    changed = asyncio.Event()

    async def next_change(seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await changed.wait()
        changed.clear()

    listener = asyncio.create_task(listen(group, lambda _: changed.set()))
    try:
        yield next_change
    finally:
        listener.cancel()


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
            _hurry.clear()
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
        _hurry.wait(PAUSE)


async def _send(batch: dict[str, bool]) -> None:
    layer = get_channel_layer()
    for group, public in batch.items():
        await asyncio.wait_for(layer.group_send(group, {"type": "changed", "public": public}), timeout=5)
