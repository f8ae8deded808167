"""uvicorn's server, which would wake ten times a second to see whether it should stop."""

import asyncio
from contextlib import suppress
from types import FrameType

import uvicorn


class Server(uvicorn.Server):
    """Wakes once a second, to renew the Date header, and at once for a signal."""

    _signalled: asyncio.Event | None = None

    async def main_loop(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._signalled = asyncio.Event()
        while not await self.on_tick(0):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._signalled.wait(), 1)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self._signalled:
            self._loop.call_soon_threadsafe(self._signalled.set)
