"""An answer of the site, kept in memory and gzipped, that the event loop can send again without a thread."""

import asyncio
import gzip
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dashboard.assets import digest_of

Application = Callable[[Any, Any, Any], Awaitable[None]]
Headers = Mapping[bytes, bytes]

NEUTRAL = (b"host", b"x-forwarded-proto")
"""The only headers that reach the site when a copy is made. So a copy can hold nothing of whoever asked first."""
_REPLACED = (b"cache-control", b"content-length", b"etag", b"last-modified", b"vary")


@dataclass(frozen=True)
class Copy:
    headers: list[tuple[bytes, bytes]]
    gzipped: bytes
    etag: bytes
    """Of the content, so every site process gives the same."""

    async def send(self, scope: Any, send: Any) -> None:
        asked = dict(scope["headers"])
        headers = [*self.headers, (b"etag", b"W/" + self.etag)]
        if self.etag in asked.get(b"if-none-match", b""):
            await send({"type": "http.response.start", "status": 304, "headers": headers})
            await send({"type": "http.response.body"})
            return
        if b"gzip" in asked.get(b"accept-encoding", b""):
            body = self.gzipped
            headers.append((b"content-encoding", b"gzip"))
        else:
            body = gzip.decompress(self.gzipped)
        headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body if scope["method"] == "GET" else b""})


class _Unfit(Exception):
    pass


async def make_copy(site: Application, scope: Any, fit: Callable[[Headers], bool], added: Headers) -> Copy | None:
    """None unless the answer is a 200 whose headers are `fit`. `added` says how browsers may keep it."""
    headers: list[tuple[bytes, bytes]] = []
    body = bytearray()
    messages: asyncio.Queue[dict[str, str]] = asyncio.Queue()
    messages.put_nowait({"type": "http.request"})

    async def keep(message: Any) -> None:
        if message["type"] == "http.response.body":
            body.extend(message.get("body", b""))
        elif message["status"] == 200 and fit(dict(message["headers"])):
            headers.extend(header for header in message["headers"] if header[0] not in _REPLACED)
        else:
            raise _Unfit

    neutral = [header for header in scope["headers"] if header[0] in NEUTRAL]
    try:
        await site({**scope, "method": "GET", "headers": neutral}, messages.get, keep)
    except _Unfit:
        return None
    gzipped = await asyncio.to_thread(gzip.compress, body, 6, mtime=0)
    return Copy([*headers, *added.items()], gzipped, f'"{digest_of(bytes(body))}"'.encode())
