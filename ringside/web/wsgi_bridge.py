"""Runs Django's pages on fixed pools of threads.

Django's own ASGI handler starts a thread, and so a database connection, for every request, without limit.
Here a request is read whole before it gets a thread and its answer is sent from a file, so slow clients hold none.
Its time is taken when it has been read.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from asgiref.sync import sync_to_async
from asgiref.wsgi import WsgiToAsgiInstance
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse

from dashboard.api.errors import refusal
from orchestrator.infra import arrival
from orchestrator.infra.waiting_requests import WaitingRequests
from orchestrator.reads.disk import full_disk_message
from workers.contract import MB

from . import lanes
from .spooled_answer import SpooledAnswer

THREADS = lanes.PAGES.threads
CHUNK = MB
MAX_BODY = lanes.MAX_UPLOAD

SenderCheck = Callable[[Mapping[bytes, bytes]], bool]


class Refused(Exception):
    def __init__(self, response: HttpResponse) -> None:
        self.response = response


def on_threads(
    django: Any, waiting: WaitingRequests | None = None, is_signed_in: SenderCheck | None = None
) -> Callable[[Any, Any, Any], Awaitable[None]]:
    waiting_here = waiting or WaitingRequests()

    @cache
    def threads(lane: lanes.Lane) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(lane.threads, lane.name)

    async def check_size(scope: Any, size: int, checked: int) -> None:
        """`checked` is a size that has passed already."""
        limit = min(lanes.body_limit(scope["method"], scope["path"]), MAX_BODY)
        if size > limit:
            raise Refused(_refusal(scope, 413, f"Nothing larger than {limit // MB} MB can be sent to this address."))
        if is_signed_in and checked <= lanes.MAX_ANONYMOUS < size:
            pool = threads(lanes.ENTRY_PAGES)
            if not await asyncio.get_running_loop().run_in_executor(pool, is_signed_in, dict(scope["headers"])):
                raise Refused(_sign_in_first(scope))

    async def read_body(scope: Any, receive: Any, body: IO[bytes]) -> bool:
        """False if the client went away."""
        checked = int(dict(scope["headers"]).get(b"content-length", 0))
        await check_size(scope, checked, checked=0)
        while (message := await receive())["type"] == "http.request":
            chunk = message.get("body", b"")
            if (size := body.tell() + len(chunk)) > checked:
                await check_size(scope, size, checked)
                checked = size
            _store(scope, body, chunk)
            if not message.get("more_body"):
                return True
        return False

    async def application(scope: Any, receive: Any, send: Any) -> None:
        lane = lanes.lane_for(scope["method"], scope["path"])
        respond = sync_to_async(_respond, thread_sensitive=False, executor=threads(lane))
        with SpooledTemporaryFile(CHUNK) as request, SpooledTemporaryFile(CHUNK) as response:
            try:
                if not await read_body(scope, receive, request):
                    return
            except Refused as refused:
                # On a full disk, closing fails as writing did.
                with suppress(OSError):
                    request.close()
                await _send_refusal(send, refused.response)
                return
            with closing(SpooledAnswer(response, receive, send)) as answer:
                with waiting_here.one_more() if lane.holds_stages else arrival.fixed():
                    await respond(django, scope, request, answer)
                await answer.finish()

    return application


def _store(scope: Any, body: IO[bytes], chunk: bytes) -> None:
    try:
        body.write(chunk)
        body.flush()
    except OSError as error:
        if message := full_disk_message(error):
            raise Refused(_refusal(scope, 507, message)) from None
        raise


def _respond(django: Any, scope: Any, request: IO[bytes], response: SpooledAnswer) -> None:
    bridge = WsgiToAsgiInstance(django, duplicate_header_limit=0)
    # WSGI spells `-` as `_`, so a header with underscores could pose as one that the proxy sets.
    bridge.scope = {**scope, "headers": [(name, value) for name, value in scope["headers"] if b"_" not in name]}
    environ = bridge.build_environ(bridge.scope, request) | {"CONTENT_LENGTH": str(request.tell())}
    request.seek(0)
    start = response.start

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status[:3])
        start["headers"] = [(name.lower().encode(), value.strip().encode("latin-1")) for name, value in headers]

    answer = django(environ, start_response)
    is_streamed = getattr(answer, "streaming", False)
    try:
        for chunk in answer:
            if response.is_abandoned:
                break
            response.write(chunk, is_streamed)
    finally:
        answer.close()


def _is_api(scope: Any) -> bool:
    return bool(scope["path"].startswith("/api/"))


def _refusal(scope: Any, status: int, message: str) -> HttpResponse:
    if _is_api(scope):
        return refusal(status, message)
    return HttpResponse(f"{message}\n", status=status, content_type="text/plain")


def _sign_in_first(scope: Any) -> HttpResponse:
    if _is_api(scope):
        return refusal(401, "This call needs a valid token: 'Authorization: Bearer TOKEN'.", WWW_Authenticate="Bearer")
    return redirect_to_login(scope["path"])


async def _send_refusal(send: Any, response: HttpResponse) -> None:
    """The connection stays open, so that a client which is still sending gets to read this. The rest is thrown away."""
    headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})
