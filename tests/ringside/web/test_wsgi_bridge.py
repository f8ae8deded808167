import asyncio
import threading
import time

import httpx
import pytest

from ringside.web import wsgi_bridge
from ringside.web.spooled_answer import PIECE


def echo(environ, start_response):
    body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
    headers = [("Thread", threading.current_thread().name), ("Proto", environ.get("HTTP_X_FORWARDED_PROTO", "none"))]
    start_response("201 Created", headers)
    return (body[start : start + 100_000] for start in range(0, len(body), 100_000))


def post(*requests):
    async def send_all():
        transport = httpx.ASGITransport(wsgi_bridge.on_threads(echo))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await asyncio.gather(*(client.post("/", **request) for request in requests))

    return asyncio.run(send_all())


async def in_pieces(*pieces):
    for piece in pieces:
        yield piece


def test_bodies_of_any_size_arrive_whole_both_ways():
    bodies = [b"", b"x", b"a" * wsgi_bridge.CHUNK, bytes(range(256)) * 10_000]

    answers = post(*({"content": body} for body in bodies), {"content": in_pieces(b"no ", b"length")})

    assert [answer.content for answer in answers] == [*bodies, b"no length"]
    assert {answer.status_code for answer in answers} == {201}


def test_a_burst_of_requests_shares_a_few_threads():
    assert len({answer.headers["Thread"] for answer in post(*[{}] * 100)}) <= wsgi_bridge.THREADS


def test_a_body_past_the_limit_is_refused_whether_or_not_it_is_announced(monkeypatch):
    monkeypatch.setattr(wsgi_bridge, "MAX_BODY", 10)

    answers = post({"content": b"x" * 11}, {"content": in_pieces(b"x" * 6, b"x" * 5)}, {"content": b"x" * 10})

    assert [answer.status_code for answer in answers] == [413, 413, 201]


def test_a_header_with_underscores_cannot_pose_as_the_proxys():
    posing, real = post({"headers": {"X_Forwarded_Proto": "https"}}, {"headers": {"X-Forwarded-Proto": "https"}})

    assert (posing.headers["Proto"], real.headers["Proto"]) == ("none", "https")


def call_streaming(pieces, send, receive_later):
    def stream(environ, start_response):
        start_response("200 OK", [])
        return type("Streamed", (), {"streaming": True, "__iter__": lambda _: pieces, "close": lambda _: None})()

    async def call():
        request = [{"type": "http.request"}]

        async def receive():
            return request.pop() if request else await receive_later()

        scope = {"type": "http", "method": "GET", "path": "/", "query_string": b"", "http_version": "1.1"}
        await wsgi_bridge.on_threads(stream)(scope | {"headers": []}, receive, send)

    asyncio.run(call())


def test_a_streamed_answer_starts_to_arrive_before_its_end_is_made():
    received = []
    has_arrived = threading.Event()

    def pieces():
        yield b"a" * PIECE
        yield b"b" if has_arrived.wait(10) else b"too late"

    async def send(message):
        received.append(message)
        if message.get("body"):
            has_arrived.set()

    call_streaming(pieces(), send, lambda: asyncio.sleep(60))

    assert b"".join(message.get("body", b"") for message in received) == b"a" * PIECE + b"b"
    assert not received[-1]["more_body"]


def test_a_streamed_answer_is_dropped_when_its_client_goes():
    pieces = (time.sleep(0.01) or b"a" * PIECE for _ in range(1000))

    call_streaming(pieces, lambda _: asyncio.sleep(0), lambda: asyncio.sleep(0, {"type": "http.disconnect"}))

    assert next(pieces, None)


def test_a_streamed_answer_that_fails_is_never_sent_as_if_whole():
    received = []

    def pieces():
        yield b"a" * PIECE
        raise OSError("No space left")

    async def send(message):
        received.append(message)

    with pytest.raises(OSError, match="No space"):
        call_streaming(pieces(), send, lambda: asyncio.sleep(60))

    assert all(message.get("more_body", True) for message in received)
