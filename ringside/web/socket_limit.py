"""Turns sockets away before they use up the process's open files, which pages, workers and the database need too."""

import logging
import resource
from typing import Any

from dashboard.live.sockets import BUSY

from .copies import Application

log = logging.getLogger(__name__)

SOCKETS_SHARE = 0.8


class SocketLimit:
    def __init__(self) -> None:
        self._open = 0
        self._has_warned = False

    async def serve(self, application: Application, scope: Any, receive: Any, send: Any) -> None:
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if files != resource.RLIM_INFINITY and self._open >= files * SOCKETS_SHARE:
            await self._turn_away(scope, receive, send)
            return
        self._open += 1
        try:
            await application(scope, receive, send)
        finally:
            self._open -= 1

    async def _turn_away(self, scope: Any, receive: Any, send: Any) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("%d sockets are open, so more are turned away. Raise the hard limit on open files.", self._open)
        await receive()
        # Accepted first, since a browser is not told why a handshake failed.
        await send({"type": "websocket.accept", "subprotocol": next(iter(scope.get("subprotocols", ())), None)})
        await send({"type": "websocket.close", "code": BUSY})
