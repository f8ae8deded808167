"""An answer that a thread writes and the event loop sends, by way of a file, so that a slow client holds no thread."""

import asyncio
import threading
from typing import IO, Any

from workers.contract import MB

PIECE = 64 * 1024
"""A streamed answer is passed on whenever it has grown by this much."""


class SpooledAnswer:
    def __init__(self, body: IO[bytes], receive: Any, send: Any) -> None:
        self.start: dict[str, Any] = {"type": "http.response.start"}
        self.is_abandoned = False
        """The client has gone, so the rest need not be made."""
        self._body = body
        self._receive = receive
        self._send = send
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._written = 0
        self._passed_on = 0
        self._is_whole = False
        self._has_grown = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    def write(self, chunk: bytes, is_streamed: bool) -> None:
        """For the thread."""
        with self._lock:
            self._body.seek(self._written)
            self._written += self._body.write(chunk)
        if is_streamed and self._written - self._passed_on >= PIECE:
            self._passed_on = self._written
            self._loop.call_soon_threadsafe(self._pass_on)

    async def finish(self) -> None:
        self._is_whole = True
        self._has_grown.set()
        await (self._tasks[0] if self._tasks else self._send_all())

    def close(self) -> None:
        """An answer that was not finished stays cut off, so that the client can tell."""
        self.is_abandoned = True
        for task in self._tasks:
            task.cancel()

    def _pass_on(self) -> None:
        if not (self._tasks or self.is_abandoned):
            self._tasks = [self._loop.create_task(self._send_all()), self._loop.create_task(self._watch())]
        self._has_grown.set()

    async def _watch(self) -> None:
        if (await self._receive())["type"] == "http.disconnect":
            self.is_abandoned = True

    async def _send_all(self) -> None:
        await self._send(self.start)
        sent = 0
        while not self.is_abandoned:
            await self._has_grown.wait()
            with self._lock:
                self._body.seek(sent)
                piece = self._body.read(MB)
                sent += len(piece)
                has_caught_up = sent == self._written
            is_last = has_caught_up and self._is_whole
            if has_caught_up:
                self._has_grown.clear()
            await self._send({"type": "http.response.body", "body": piece, "more_body": not is_last})
            if is_last:
                return
