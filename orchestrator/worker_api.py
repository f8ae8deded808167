"""The server's side of the workers' contract, as a bare ASGI application.

Two calls a match come through here. They need no session, CSRF token or template, and Django's request handling
would cost more than the work itself.
"""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import orjson
from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from orchestrator.bots import builds
from workers import contract
from workers.contract import BuildProgress, BuildReport, Failure, Hello, MatchReport, Message, open_parcel

from .infra import health, storage
from .matches import leases, lifecycle
from .matches.leases import StaleAttempt
from .models import Attempt, Worker, WorkerToken
from .models.identifiers import hash_secret

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 1024 * contract.MB
SMALL_BODY = 256 * 1024
"""A body up to this size is read before its token is checked, which saves a trip to the thread pool."""

Answer = tuple[int, bytes]
Handler = Callable[[Worker, str, bytes], Answer | None]


def _hello(worker: Worker, _: str, body: bytes) -> None:
    hello = Hello.model_validate_json(body)
    Worker.objects.filter(pk=worker.pk).update(
        **hello.model_dump(), queue=contract.queue_for(hello.abilities), draining=False, seen_at=timezone.now()
    )


def _goodbye(worker: Worker, _: str, body: bytes) -> None:
    Worker.objects.filter(pk=worker.pk).update(draining=True)


def _claim(claim: Callable[[Worker, str], Message | None], worker: Worker, key: str) -> Answer:
    order = None if health.disk_problem() else claim(worker, key)
    return (200, order.model_dump_json().encode()) if order else _error(409, "There is nothing to claim.")


def _file(worker: Worker, digest: str, _: bytes) -> Answer:
    if not leases.may_fetch(worker, digest):
        return _error(404, "None of this worker's running attempts names that file.")
    return 200, storage.load_blob(digest)


def _failure(body: bytes) -> tuple[str, bool]:
    failure = Failure.model_validate_json(body)
    return failure.reason, failure.counts


ROUTES: Mapping[str, Handler] = {
    "POST hello": _hello,
    "POST goodbye": _goodbye,
    "POST matches/claim": lambda worker, key, _: _claim(lifecycle.claim, worker, key),
    "POST attempts/renew": lambda worker, key, _: leases.renew(Attempt, worker, key),
    "POST attempts/report": lambda worker, key, body: lifecycle.report(worker, key, *open_parcel(MatchReport, body)),
    "POST attempts/fail": lambda worker, key, body: lifecycle.fail(worker, key, *_failure(body)),
    "POST builds/claim": lambda worker, key, _: _claim(builds.claim, worker, key),
    "POST build-attempts/renew": lambda worker, key, body: builds.progress(
        worker, key, BuildProgress.model_validate_json(body).log
    ),
    "POST build-attempts/report": lambda worker, key, body: builds.report(worker, key, *open_parcel(BuildReport, body)),
    "POST build-attempts/fail": lambda worker, key, body: builds.fail(worker, key, *_failure(body)),
    "GET files": _file,
}
PATH = re.compile(r"([a-z-]+)(?:/(\w+)(/[a-z]+)?)?", re.ASCII)


def answer(method: str, path: str, secret: str, name: str, body: bytes) -> Answer:
    parts = PATH.fullmatch(path.removeprefix(contract.ROUTES))
    handler = ROUTES.get(f"{method} {parts[1]}{parts[3] or ''}") if parts else None
    if not (parts and handler):
        return _error(404, "There is no such route.")
    try:
        worker = _worker(secret, name)
        if worker is None:
            return _error(401, "This worker's token is unknown or revoked. Make a new one on the operations page.")
        return handler(worker, parts[2] or "", body) or (204, b"")
    except StaleAttempt:
        return _error(409, "This attempt no longer holds its work.")
    except ValueError as error:
        return _error(400, str(error))
    except (OSError, DatabaseError, InterfaceError) as error:
        connection.close()
        if health.is_disk_full(error):
            log.error("The site's disk is full. Results wait on their workers until there is room.")
            return _error(507, "The site's disk is full.")
        log.exception("A worker's call failed; it will be repeated.")
        return _error(503, "The site cannot reach its data just now.")


def _worker(secret: str, name: str) -> Worker | None:
    secret_hash = hash_secret(secret)
    for worker in _known_worker(secret_hash, name):
        return worker
    token = WorkerToken.objects.filter(secret_hash=secret_hash, revoked_at=None).first()
    return Worker.objects.get_or_create(token=token, name=name)[0] if token else None


def _known_worker(secret_hash: str, name: str) -> Iterable[Worker]:
    """Plain SQL, since every call begins with it: see infra/prepared.py."""
    return Worker.objects.raw(
        "SELECT worker.id FROM orchestrator_worker worker "
        "JOIN orchestrator_workertoken token ON token.id = worker.token_id "
        "WHERE token.secret_hash = %s AND token.revoked_at IS NULL AND worker.name = %s",
        [secret_hash, name],
    )


def _error(status: int, message: str) -> Answer:
    return status, orjson.dumps({"error": message})


@cache
def _threads() -> ThreadPoolExecutor:
    """Each keeps its database connection. They are few, so that workers cannot crowd out the pages."""
    return ThreadPoolExecutor(2 if connection.vendor == "sqlite" else 4, thread_name_prefix="worker-api")


async def application(
    scope: Mapping[str, Any], receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
) -> None:
    headers = {name.decode("latin-1"): value.decode("utf-8", "replace") for name, value in scope["headers"]}
    secret = headers.get("authorization", "").removeprefix("Bearer ")
    name = headers.get(contract.NAME_HEADER.lower(), "")[:100] or "worker"
    loop = asyncio.get_running_loop()
    body = bytearray()
    more = True
    refusal = None
    while more and not refusal:
        message = await receive()
        if message["type"] == "http.disconnect":
            return
        was_small = len(body) <= SMALL_BODY
        body += message["body"]
        more = message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            refusal = _error(413, f"A report may be at most {MAX_BODY_BYTES // contract.MB} MB.")
        elif was_small and len(body) > SMALL_BODY and not await loop.run_in_executor(_threads(), _worker, secret, name):
            refusal = _error(401, "This worker's token is unknown or revoked.")
    status, content = refusal or await loop.run_in_executor(
        _threads(), answer, scope["method"], scope["path"], secret, name, bytes(body)
    )
    kind = b"application/octet-stream" if scope["method"] == "GET" and status == 200 else b"application/json"
    response_headers = [(b"content-type", kind), (b"content-length", str(len(content)).encode())]
    await send({"type": "http.response.start", "status": status, "headers": response_headers if content else []})
    await send({"type": "http.response.body", "body": content})
