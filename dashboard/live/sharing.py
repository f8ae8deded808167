"""Lets a crowd that asks the database one question share the answer."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class SharedCalls(Generic[T]):
    """No answer is older than its question: whoever asks while a call is running shares the next one."""

    def __init__(self, pause: float = 0) -> None:
        self._pause = pause
        """Between one call and the next that waits for it, so that more can share that one."""
        self._newest: dict[Hashable, asyncio.Task[T]] = {}
        self._unstarted: set[asyncio.Task[T]] = set()

    async def ask(self, key: Hashable, call: Callable[[], Awaitable[T]]) -> T:
        task = self._newest.get(key)
        if task is None or task not in self._unstarted:
            task = self._newest[key] = asyncio.create_task(self._after(task, key, call))
            self._unstarted.add(task)
            task.add_done_callback(lambda ended: self._forget(key, ended))
        # One who leaves must not cancel it for the rest.
        return await asyncio.shield(task)

    async def _after(self, running: asyncio.Task[T] | None, key: Hashable, call: Callable[[], Awaitable[T]]) -> T:
        if running:
            await asyncio.wait([running])
            await asyncio.sleep(self._pause)
        self._unstarted.remove(self._newest[key])
        return await call()

    def _forget(self, key: Hashable, task: asyncio.Task[T]) -> None:
        self._unstarted.discard(task)
        if self._newest.get(key) is task:
            del self._newest[key]
