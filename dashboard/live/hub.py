"""Hears that a competition or a bot has changed, and renders each watched view of it once for its whole audience."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

from channels.db import database_sync_to_async

from games.errors import InputError
from orchestrator.access import Viewer
from orchestrator.reads.competitions import Audience, audience_of
from orchestrator.reads.live import listen

log = logging.getLogger(__name__)

MIN_REST_SECONDS = 0.32
REFRESH_SECONDS = 15.0
"""A view is rendered this often unasked: Redis may lose a notice, and a silent socket looks dead."""
RENDERING_SHARE = 0.3
"""Of one core, for all views together. Past it they update less often, and pages stay quick."""
SENDING_SHARE = 0.7
"""Of one core, for writing one view to its sockets."""
SOCKETS_AT_ONCE = 500
"""Between such batches, pages and workers get their turn."""
CROWD = 500
"""With more sockets than this, overviews leave out the live board, which would open another socket for each."""
MAX_CUSTOM_VIEWS = 200
MAX_CUSTOM_VIEWS_A_SUBJECT = 100
"""Every view is rendered on one thread, and visitors can make up addresses without end."""

Parts = Mapping[str, Any]


@dataclass(frozen=True)
class Subject:
    group: str
    """Where orchestrator/infra/notify.py tells of its changes."""
    admit: Callable[[Viewer], Audience]
    """Runs in a thread; raising InputError refuses the viewer."""


def about_competition(slug: str) -> Subject:
    return Subject(f"competition.{slug}", lambda viewer: audience_of(viewer, slug))


def about_bot(bot_id: str) -> Subject:
    """Each viewer is an audience of one, so the rendering itself decides what they may see."""
    return Subject(f"bot.{bot_id}", lambda viewer: Audience(viewer, sees_hidden=False))


@dataclass(frozen=True)
class Source:
    """One view of a subject. Sockets with the same key and audience share its renderings."""

    subject: Subject
    key: Hashable
    render: Callable[[Audience], Parts]
    """Named parts of the current state. Runs in a thread; raising InputError closes the sockets."""
    encode: Callable[[Parts], str | bytes]
    """Makes a message of some of the parts: all at first, then those that changed, and none as a heartbeat."""
    custom: bool = False
    """One of countless views, such as a filtered page. These are capped, and so cannot crowd out the others."""
    difference: Callable[[Any, Any], Any] | None = None
    """What to send in place of a changed part, given the part before and after."""


@dataclass(frozen=True)
class State:
    number: int
    parts: Parts
    whole: str | bytes
    change: str | bytes
    """Enough for a socket that was sent the state before."""


@dataclass(eq=False)
class Feed:
    source: Source
    audience: Audience
    state: State | None = None
    refused: bool = False
    watchers: set[asyncio.Event] = field(default_factory=set)
    """Each socket's whole queue: a flag that says there is a newer state. A slow socket skips states."""
    stale: asyncio.Event = field(default_factory=asyncio.Event)

    def render(self, heartbeat: bool) -> float:
        """Returns the CPU seconds that it took."""
        started = time.thread_time()
        before = self.state
        encode = self.source.encode
        parts = self.source.render(self.audience)
        changed = {name: part for name, part in parts.items() if not before or before.parts.get(name) != part}
        if before and (difference := self.source.difference):
            changed |= {name: difference(before.parts[name], parts[name]) for name in changed.keys() & before.parts}
        if changed or heartbeat or not before:
            self.state = State(before.number + 1 if before else 1, parts, encode(parts), encode(changed))
        return time.thread_time() - started


async def wake_all(watchers: Iterable[asyncio.Event]) -> float:
    """Lets the sockets write, and returns the CPU seconds that took."""
    started = time.thread_time()
    waiting = list(watchers)
    for first in range(0, len(waiting), SOCKETS_AT_ONCE):
        for wake in waiting[first : first + SOCKETS_AT_ONCE]:
            wake.set()
        # Twice: the sockets' tasks run in the loop's next turn, and what they wrote leaves at the end of that.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
    return time.thread_time() - started


class Hub:
    def __init__(self) -> None:
        self._feeds: dict[str, dict[Hashable, Feed]] = {}
        self._tasks: dict[str | Feed, asyncio.Task[None]] = {}
        self._sockets = 0

    def is_crowded(self) -> bool:
        return self._sockets > CROWD

    def has_room_for(self, source: Source, audience: Audience) -> bool:
        group = source.subject.group
        if not source.custom or (source.key, audience) in self._feeds.get(group, {}):
            return True
        custom = [name for name, feeds in self._feeds.items() for feed in feeds.values() if feed.source.custom]
        return len(custom) < MAX_CUSTOM_VIEWS and custom.count(group) < MAX_CUSTOM_VIEWS_A_SUBJECT

    @contextmanager
    def watch(self, source: Source, audience: Audience, wake: asyncio.Event) -> Iterator[Feed]:
        group = source.subject.group
        key = (source.key, audience)
        if group not in self._feeds:
            self._feeds[group] = {}
            self._tasks[group] = asyncio.create_task(listen(group, partial(self._mark, group)))
        feeds = self._feeds[group]
        if key not in feeds:
            feeds[key] = Feed(source, audience)
            self._tasks[feeds[key]] = asyncio.create_task(self._keep_current(feeds[key]))
        feed = feeds[key]
        feed.watchers.add(wake)
        self._sockets += 1
        if feed.refused:
            feed.stale.set()  # It may be allowed again by now.
        elif feed.state:
            wake.set()
        try:
            yield feed
        finally:
            feed.watchers.remove(wake)
            self._sockets -= 1
            if not feed.watchers:
                self._tasks.pop(feeds.pop(key)).cancel()
            if not feeds:
                del self._feeds[group]
                self._tasks.pop(group).cancel()

    def _mark(self, group: str, public: bool) -> None:
        for feed in self._feeds.get(group, {}).values():
            if public or feed.audience.sees_hidden:
                feed.stale.set()

    async def _keep_current(self, feed: Feed) -> None:
        told = time.monotonic()
        # The rest goes by several renderings, so that one slow one does not hold up the next.
        costs = deque([0.0] * 4, maxlen=4)
        while True:
            feed.stale.clear()
            started = time.monotonic()
            before = feed.state
            cost = sending = 0.0
            try:
                cost = await database_sync_to_async(feed.render)(heartbeat=started - told >= REFRESH_SECONDS)
                feed.refused = False
            except InputError:
                feed.refused = True
            except Exception:
                log.exception("Could not render %s", feed.source.key)
                cost = 1.0
            if feed.refused or feed.state is not before:
                told = started
                sending = await wake_all(feed.watchers)
            costs.append(cost)
            rest = max(MIN_REST_SECONDS, fmean(costs) / self._share(feed), sending / SENDING_SHARE)
            await asyncio.sleep(rest - (time.monotonic() - started))
            until_refresh = told + REFRESH_SECONDS - time.monotonic()
            with suppress(TimeoutError):
                async with asyncio.timeout(max(MIN_REST_SECONDS, until_refresh)):
                    await feed.stale.wait()

    def _share(self, feed: Feed) -> float:
        """Half of the allowance is split evenly, and half by the size of each view's audience."""
        views = sum(map(len, self._feeds.values()))
        return RENDERING_SHARE * (1 / views + len(feed.watchers) / self._sockets) / 2


hub = Hub()
