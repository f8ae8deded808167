"""Makes an ordinary view live. Its socket is its own address, filters included, under /ws/.

    @live
    def bracket(request, slug): ...

    {% load live %}{% live "bracket" %}…{% endlive %}

The view is called again whenever the competition `slug` changes, once for each audience, and the regions that
came out differently are sent. Its request then has the audience's `viewer` and no user or session, so keep
whatever is personal outside the regions. A view that takes a `bot_id` and no `slug` follows that bot instead.
"""

import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeVar

import orjson
from django.http import Http404, HttpResponseBase
from django.urls import Resolver404, ResolverMatch, resolve

from dashboard.internal_request import InternalRequest
from dashboard.live import patches
from dashboard.live.hub import Parts, Source, about_bot, about_competition
from dashboard.live.sockets import Message, Receive, Send, serve, session_key, session_viewer
from orchestrator.errors import NotFound
from orchestrator.reads.competitions import Audience

PREFIX = "/ws"
PLAIN_QUERY = re.compile(r"(stage=[1-9][0-9]{0,3})?")
PLAIN_ARGUMENTS = {"slug", "bot_id", "number"}
"""A page about one entrant, pair or map takes others, and a competition has thousands of those."""

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def live(view: View) -> View:
    vars(view)["is_live"] = True
    return view


def is_live(match: ResolverMatch | None) -> bool:
    return match is not None and getattr(match.func, "is_live", False)


async def page_socket(scope: Message, receive: Receive, send: Send) -> None:
    source = _source(scope["path"].removeprefix(PREFIX), scope["query_string"].decode(errors="replace"))
    subprotocol = None
    if patches.SUBPROTOCOL in scope.get("subprotocols", ()):
        subprotocol = patches.SUBPROTOCOL
        source = source and replace(source, key=(source.key, subprotocol), difference=patches.difference)
    await serve(receive, send, source, partial(session_viewer, scope) if session_key(scope) else None, subprotocol)


@lru_cache(maxsize=256)
def _source(path: str, query: str) -> Source | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None

    def render(audience: Audience) -> Parts:
        request = InternalRequest(audience.viewer, path, query, match, regions_only=True)
        try:
            response = match.func(request, **match.kwargs)
        except Http404:
            raise NotFound from None
        if response.status_code != 200 or not request.regions:
            raise NotFound
        return request.regions

    if not is_live(match):
        return None
    subject = about_competition(match.kwargs["slug"]) if "slug" in match.kwargs else about_bot(match.kwargs["bot_id"])
    plain = PLAIN_QUERY.fullmatch(query) and match.kwargs.keys() <= PLAIN_ARGUMENTS
    return Source(subject, (path, query), render, _pack, custom=not plain)


def _pack(regions: Parts) -> bytes:
    # Compressed here, once. The protocol's own compression would repeat the work for every socket.
    return zlib.compress(orjson.dumps(regions, option=orjson.OPT_NON_STR_KEYS), 3)
