"""A running match's frames, read once for all who watch it here. Each socket keeps its own place in them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async

from dashboard.live.hub import wake_all
from orchestrator.reads import live
from orchestrator.reads.live import Admission, News

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
"""A feed looks this often unasked, so without Redis it is only slower."""
SENDING_SHARE = 0.3
"""Of one core, for one match."""
MAX_FEEDS = 500
MESSAGE_BYTES = 256 * 1024

P = ParamSpec("P")
T = TypeVar("T")

# Of their own, so that a frame never waits for a page to be rendered.
_threads = ThreadPoolExecutor(2, thread_name_prefix="frames")
_feeds: dict[str, "Feed"] = {}


def in_a_thread(function: Callable[P, T]) -> Callable[P, Awaitable[T]]:
    return database_sync_to_async(function, thread_sensitive=False, executor=_threads)


@dataclass(eq=False)
class Feed:
    admission: Admission
    latest: News | None = None
    frames: list[str] = field(default_factory=list)
    watchers: set[asyncio.Event] = field(default_factory=set)
    """A flag for each socket. Nothing queues up behind one that has stalled."""
    task: asyncio.Task[None] | None = None

    async def follow(self) -> None:
        async with live.listening(live.stream_group(self.admission.match_id)) as next_change:
            while True:
                try:
                    await self._read()
                    # A large audience gets the same frames in fewer messages.
                    sending = await wake_all(self.watchers)
                    await asyncio.sleep(sending / SENDING_SHARE - sending)
                except Exception:
                    log.exception("Could not read the frames of %s", self.admission.match_id)
                    await asyncio.sleep(LOOK_SECONDS)
                if not (self.latest and self.latest.more):
                    await next_change(LOOK_SECONDS)

    async def _read(self) -> None:
        attempt = self.latest.attempt if self.latest else None
        news = await in_a_thread(live.news)(self.admission, len(self.frames), attempt)
        self.frames[news.first :] = news.frames
        if self.latest and news.attempt == attempt and news.state != "running":
            news = replace(news, setup=self.latest.setup, seconds=self.latest.seconds)
        self.latest = news

    def since(self, first: int) -> News:
        """As much as fits one message."""
        assert self.latest
        end = first
        size = 0
        while end < len(self.frames) and size < MESSAGE_BYTES:
            size += len(self.frames[end])
            end += 1
        more = end < len(self.frames) or self.latest.more
        return replace(self.latest, first=first, frames=self.frames[first:end], more=more)


def has_room_for(admission: Admission) -> bool:
    return admission.person is not None or admission.match_id in _feeds or len(_feeds) < MAX_FEEDS


@contextmanager
def watching(admission: Admission, wake: asyncio.Event) -> Iterator[Feed]:
    feed = _feeds.setdefault(admission.match_id, Feed(admission))
    feed.task = feed.task or asyncio.create_task(feed.follow())
    feed.watchers.add(wake)
    if feed.latest:
        wake.set()
    try:
        yield feed
    finally:
        feed.watchers.remove(wake)
        if not feed.watchers:
            del _feeds[admission.match_id]
            feed.task.cancel()
