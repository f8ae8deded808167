import asyncio
import threading

import httpx

from ringside.web import wsgi_bridge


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
