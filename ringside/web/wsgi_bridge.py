"""Runs Django's pages on a fixed pool of threads.

Django's own ASGI handler starts a thread, and so a database connection, for every request, without limit.
Here a request is read whole before it gets a thread and its answer is sent after, so slow clients hold none.
"""

from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from asgiref.sync import sync_to_async
from asgiref.wsgi import WsgiToAsgiInstance

THREADS = 8
CHUNK = 1024 * 1024
# The largest upload that a competition may allow, and room for the form around it.
MAX_BODY = 512 * 1024 * 1024


def on_threads(django: Any) -> Callable[[Any, Any, Any], Awaitable[None]]:
    respond = sync_to_async(_respond, thread_sensitive=False, executor=ThreadPoolExecutor(THREADS, "page"))

    async def application(scope: Any, receive: Any, send: Any) -> None:
        if int(dict(scope["headers"]).get(b"content-length", 0)) > MAX_BODY:
            return await _refuse_size(send)
        with SpooledTemporaryFile(CHUNK) as request, SpooledTemporaryFile(CHUNK) as response:
            more = True
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    return None
                request.write(message.get("body", b""))
                if request.tell() > MAX_BODY:
                    return await _refuse_size(send)
                more = message.get("more_body", False)
            await send(await respond(django, scope, request, response))
            remaining = response.tell()
            response.seek(0)
            while True:
                remaining -= CHUNK
                await send({"type": "http.response.body", "body": response.read(CHUNK), "more_body": remaining > 0})
                if remaining <= 0:
                    return None

    return application


def _respond(django: Any, scope: Any, request: IO[bytes], response: IO[bytes]) -> dict[str, Any]:
    """Write the answer's body to `response`, and return the message that starts it."""
    bridge = WsgiToAsgiInstance(django, duplicate_header_limit=0)
    # WSGI spells `-` as `_`, so a header with underscores could pose as one that the proxy sets.
    bridge.scope = {**scope, "headers": [(name, value) for name, value in scope["headers"] if b"_" not in name]}
    environ = bridge.build_environ(bridge.scope, request) | {"CONTENT_LENGTH": str(request.tell())}
    request.seek(0)
    start: dict[str, Any] = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status[:3])
        start["headers"] = [(name.lower().encode(), value.strip().encode("latin-1")) for name, value in headers]

    answer = django(environ, start_response)
    try:
        for chunk in answer:
            response.write(chunk)
    finally:
        answer.close()
    return start


async def _refuse_size(send: Any) -> None:
    headers = [(b"content-type", b"text/plain"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": b"Nothing larger than %d MB can be sent.\n" % (MAX_BODY >> 20)})
