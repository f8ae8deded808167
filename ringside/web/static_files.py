"""Serves static files by their hashed addresses: gzipped at first use, then from memory. See dashboard/assets.py."""

import asyncio
from typing import Any

from django.conf import settings

from dashboard import assets

from .copies import Application, Copy, make_copy

_KEPT = {b"cache-control": assets.FOR_GOOD.encode(), b"vary": b"Accept-Encoding"}


def with_hashed_files(site: Application) -> Application:
    """`site` serves the files by their plain names."""
    copies: dict[str, tuple[str, Copy]] = {}

    async def application(scope: Any, receive: Any, send: Any) -> None:
        digest, name = assets.split_address(scope["path"])
        if not digest or scope["method"] not in ("GET", "HEAD"):
            await site(scope, receive, send)
            return
        plain = {**scope, "path": settings.STATIC_URL + name}
        if name not in copies and (copy := await make_copy(site, plain, lambda _: True, _KEPT)):
            copies[name] = (await asyncio.to_thread(assets.digest_for, name), copy)
        if name in copies and copies[name][0] == digest:
            await copies[name][1].send(scope, send)
        else:
            # A page from before an upgrade gets today's file, but must not keep it under the old digest.
            await site(plain, receive, send)

    return application
