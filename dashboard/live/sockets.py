"""One WebSocket. Not a Channels consumer: those subscribe one by one, which costs ten times as much."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from channels.db import database_sync_to_async
from django.contrib.auth import get_user
from django.http import HttpRequest

from dashboard.live.hub import Source, hub
from games.errors import InputError
from orchestrator.access import VISITOR, Viewer, viewer_of
from orchestrator.reads.competitions import Audience

REFUSED = 4404
"""The close code for what is missing or hidden."""
BUSY = 1013
"""The standard close code for "try again later"."""
RECHECK_SECONDS = 5.0

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def session_viewer(scope: Message) -> Viewer:
    """Reads the session afresh, so that signing out is noticed."""
    request = HttpRequest()
    request.session = scope["session"].__class__(scope["session"].session_key)
    return viewer_of(get_user(request))


async def serve(receive: Receive, send: Send, source: Source | None, identify: Callable[[], Viewer]) -> None:
    """Feed a socket until it closes; without a source, refuse it. `identify` runs in a thread, and again later."""
    await receive()
    # Accepted first, since a browser is not told why a handshake failed.
    await send({"type": "websocket.accept"})
    feeding = asyncio.create_task(_feed(send, source, identify))
    leaving = asyncio.create_task(_until_closed(receive))
    try:
        await asyncio.wait([feeding, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not leaving.done():
            await send({"type": "websocket.close", "code": feeding.result()})
    except OSError:
        pass  # The other end went while it was being sent something.
    finally:
        feeding.cancel()
        leaving.cancel()
        await asyncio.gather(feeding, leaving, return_exceptions=True)


async def _until_closed(receive: Receive) -> None:
    while (await receive())["type"] != "websocket.disconnect":
        pass


async def _feed(send: Send, source: Source | None, identify: Callable[[], Viewer]) -> int:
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
            message = feed.state.change if sent and feed.state.number == sent + 1 else feed.state.whole
            sent = feed.state.number
            await send({"type": "websocket.send", "bytes" if isinstance(message, bytes) else "text": message})


@database_sync_to_async
def _admit(source: Source, identify: Callable[[], Viewer]) -> Audience | None:
    try:
        return source.subject.admit(identify())
    except InputError:
        return None
