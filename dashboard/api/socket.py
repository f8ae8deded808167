"""A competition's live view as JSON text. It goes by a token and never by cookies, so any origin may open it."""

import re
from functools import partial
from urllib.parse import parse_qs

import orjson

from dashboard.api.analysis import live_state
from dashboard.api.callers import bearer_of
from dashboard.live.hub import Parts, Source, about_competition
from dashboard.live.sockets import Message, Receive, Send, serve
from orchestrator.access import Viewer
from orchestrator.errors import NotFound
from orchestrator.reads.competitions import Audience

ROUTE = re.compile(r"/api/v1/competitions/([\w-]+)/live", re.ASCII)


async def api_socket(scope: Message, receive: Receive, send: Send) -> None:
    header = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
    source = _source(scope["path"], scope["query_string"].decode("latin-1"))
    await serve(receive, send, source, partial(_caller, header) if header else None)


def _source(path: str, query: str) -> Source | None:
    route = ROUTE.fullmatch(path)
    stage = parse_qs(query).get("stage", [""])[-1]
    most = parse_qs(query).get("limit", [""])[-1]
    if not (route and re.fullmatch("[0-9]{0,4}", stage) and re.fullmatch("([1-9][0-9]{0,2})?", most)):
        return None
    slug = route[1]
    number = int(stage) if stage else None
    limit = int(most) if most else None

    def render(audience: Audience) -> Parts:
        return live_state(audience.viewer, slug, number, limit)

    key = ("json", number, limit)
    return Source(about_competition(slug), key, render, lambda parts: orjson.dumps(parts).decode(), custom=bool(limit))


def _caller(header: str) -> Viewer:
    viewer = bearer_of(header)
    if viewer is None:
        raise NotFound
    return viewer
