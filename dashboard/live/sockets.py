"""One WebSocket. Not a Channels consumer: those subscribe one by one, which costs ten times as much."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest

from dashboard.live.hub import Source, Subject, hub
from dashboard.live.sharing import SharedCalls
from games.errors import InputError
from orchestrator.access import VISITOR, Viewer, viewer_of
from orchestrator.reads.competitions import Audience

log = logging.getLogger(__name__)

REFUSED = 4404
"""The close code for what is missing or hidden."""
BUSY = 1013
"""The standard close code for "try again later"."""
FAILED = 1011
RECHECK_SECONDS = 5.0
RUSH_PAUSE = 0.1
"""In a rush of visitors, queries back to back would take half of the core that lets them in."""
GONE = (OSError, RuntimeError)
"""What sending raises when the other end has gone."""

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Identify = Callable[[], Viewer] | None
"""Runs in a thread, and again later. None for a socket that brings no session or token."""

# Not the hub's thread, so a rush of arrivals holds up no news for those who are watching.
_thread = ThreadPoolExecutor(1, thread_name_prefix="admissions")
_admissions: SharedCalls[Audience | None] = SharedCalls(RUSH_PAUSE)


def session_key(scope: Message) -> str:
    return str(scope["cookies"].get(settings.SESSION_COOKIE_NAME, ""))


def session_viewer(scope: Message) -> Viewer:
    """Reads the session afresh, so that signing out is noticed."""
    request = HttpRequest()
    request.session = SessionStore(session_key(scope))
    return viewer_of(get_user(request))


async def serve(
    receive: Receive, send: Send, source: Source | None, identify: Identify, subprotocol: str | None = None
) -> None:
    """Feed a socket until it closes; without a source, refuse it."""
    await receive()
    # Accepted first, since a browser is not told why a handshake failed.
    await send({"type": "websocket.accept", "subprotocol": subprotocol})
    feeding = asyncio.create_task(_feed_and_close(send, source, identify))
    try:
        while (await receive())["type"] != "websocket.disconnect":
            pass
    finally:
        feeding.cancel()


async def _feed_and_close(send: Send, source: Source | None, identify: Identify) -> None:
    code = FAILED
    try:
        code = await _feed(send, source, identify)
    except GONE:
        pass
    except Exception:
        log.exception("Could not feed a socket")
    with suppress(*GONE):
        await send({"type": "websocket.close", "code": code})


async def _feed(send: Send, source: Source | None, identify: Identify) -> int:
    """Returns the code to close with."""
    if source is None or (audience := await _admit(source, identify)) is None:
        return REFUSED
    if not hub.has_room_for(source, audience):
        return BUSY
    wake = asyncio.Event()
    sent = 0
    checked = time.monotonic()
    with hub.watch(source, audience, wake) as feed:
        while True:
            await wake.wait()
            # A visitor's rights are checked by each rendering; anyone else may have lost theirs since connecting.
            if audience.viewer != VISITOR and time.monotonic() - checked >= RECHECK_SECONDS:
                checked = time.monotonic()
                if await _admit(source, identify) != audience:
                    return REFUSED
            wake.clear()
            if feed.refused or feed.state is None:
                return REFUSED
            if feed.state.number == sent:
                continue
            message = feed.state.change if sent and feed.state.number == sent + 1 else feed.state.whole
            sent = feed.state.number
            await send({"type": "websocket.send", "bytes" if isinstance(message, bytes) else "text": message})


async def _admit(source: Source, identify: Identify) -> Audience | None:
    ask = partial(_audience, source.subject, identify)
    # Visitors who arrive together share one query.
    return await (ask() if identify else _admissions.ask(source.subject.group, ask))


@partial(database_sync_to_async, thread_sensitive=False, executor=_thread)
def _audience(subject: Subject, identify: Identify) -> Audience | None:
    try:
        return subject.admit(identify() if identify else VISITOR)
    except InputError:
        return None
