"""Visitors' pages, rendered once for all who ask, and sent from memory.

A copy is made from a request with no cookies, and goes only to requests with no session, token or waiting message.
Every request first reads the page's stamp from the database, so neither Redis nor another process has to say that
something changed. Any write changes the stamp, and what goes by the clock alone shows within MAX_AGE.
"""

import asyncio
import re
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import Error as DatabaseFailure

from dashboard.live.sharing import SharedCalls
from orchestrator.reads import stamps
from orchestrator.reads.stamps import Lookup, Stamp, Stamps

from .copies import NEUTRAL, Application, Copy, Headers, make_copy

MAX_AGE = 2.0
MAX_LAG = 1.0
BURST = 3
"""After so many renderings in a row, a page in demand may lag MAX_LAG seconds behind results and entrants' changes."""

_WATCHING = "standings|crosstable|curves|maps|matches|bots|present|bracket|rules|news"
_PAGES: dict[re.Pattern[str], Callable[..., Lookup]] = {
    re.compile(rf"/c/([\w-]+)/(?:(?:{_WATCHING})/(?:.+/)?)?", re.ASCII): stamps.of_competition,
    re.compile(r"/m/([\w-]+)/", re.ASCII): stamps.of_match,
    re.compile("/"): stamps.of_site,
}
# Browsers keep a copy and ask each time. Proxies keep none.
_KEPT = {b"cache-control": b"private, no-cache", b"vary": b"Accept-Encoding, Cookie"}

_thread = ThreadPoolExecutor(1, "stamps")


@dataclass(eq=False)
class _Rendering:
    stamp: Stamp
    began: float
    in_a_row: int
    copy: asyncio.Task[Copy | None]
    ended: float | None = None

    def is_current(self, stamp: Stamp, reloading: bool) -> bool:
        age = time.monotonic() - self.ended if self.ended else 0
        if self.stamp == stamp and not reloading:
            return age < MAX_AGE
        return self.stamp.setting == stamp.setting and self.in_a_row >= BURST and age < MAX_LAG


class PageCache:
    def __init__(self, site: Application) -> None:
        self._site = site
        self._renderings: dict[Hashable, _Rendering] = {}
        self._stamps = Stamps()
        self._stamp_reads: SharedCalls[Stamp | None] = SharedCalls()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] in ("GET", "HEAD") and _is_visitor(scope) and (copy := await self._copy_for(scope)):
            await copy.send(scope, send)
        else:
            await self._site(scope, receive, send)

    async def _copy_for(self, scope: Any) -> Copy | None:
        arrived = time.monotonic()
        if b"csv=" in scope["query_string"] or not (stamp := await self._stamp_of(scope["path"])):
            return None
        neutral = tuple(header for header in scope["headers"] if header[0] in NEUTRAL)
        key = (scope["scheme"], neutral, scope["path"], scope["query_string"])
        # A game may have been installed, which is a change of files alone.
        reloading = dict(scope["headers"]).get(b"cache-control") in (b"max-age=0", b"no-cache")
        while True:
            latest = self._renderings.get(key)
            if latest and (latest.began > arrived or latest.is_current(stamp, reloading)):
                return await asyncio.shield(latest.copy)
            if latest and not latest.copy.done():
                await asyncio.wait([latest.copy])
            else:
                return await asyncio.shield(self._render(key, scope, stamp, latest).copy)

    async def _stamp_of(self, path: str) -> Stamp | None:
        for pattern, lookup_for in _PAGES.items():
            if match := pattern.fullmatch(path):
                lookup = lookup_for(*match.groups())
                return await self._stamp_reads.ask(lookup, partial(_read_stamp, self._stamps, lookup))
        return None

    def _render(self, key: Hashable, scope: Any, stamp: Stamp, before: _Rendering | None) -> _Rendering:
        def end(_: object) -> None:
            rendering.ended = time.monotonic()
            asyncio.get_running_loop().call_later(MAX_AGE, forget)

        def forget() -> None:
            if self._renderings.get(key) is rendering:
                del self._renderings[key]

        copy = asyncio.create_task(make_copy(self._site, scope, _is_for_anyone, _KEPT))
        copy.add_done_callback(end)
        rendering = _Rendering(stamp, time.monotonic(), before.in_a_row + 1 if before else 1, copy)
        self._renderings[key] = rendering
        return rendering


@partial(database_sync_to_async, thread_sensitive=False, executor=_thread)
def _read_stamp(source: Stamps, lookup: Lookup) -> Stamp | None:
    try:
        return source.read(lookup)
    except DatabaseFailure:
        return None  # The page itself will say so.


def _is_visitor(scope: Any) -> bool:
    personal = (settings.SESSION_COOKIE_NAME.encode(), CookieStorage.cookie_name.encode())
    for name, value in scope["headers"]:
        if name == b"authorization" or (name == b"cookie" and any(cookie in value for cookie in personal)):
            return False
    return True


def _is_for_anyone(headers: Headers) -> bool:
    """A page that holds a CSRF token sets its cookie, since the request had none."""
    return (
        headers.get(b"content-type", b"").startswith(b"text/html")
        and b"set-cookie" not in headers
        and b"cache-control" not in headers
        and b"'nonce-" not in headers.get(b"content-security-policy", b"")
    )
