"""The server's side of the workers' contract, as a bare ASGI application.

Two calls come through here for each match, or batch of matches. They need no session, CSRF token or template, and
Django's request handling would cost more than the work itself.
"""

import asyncio
import io
import logging
import os
import re
import tempfile
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from orchestrator.bots import builds, lost_files, source_jobs
from workers import contract
from workers.contract import BuildProgress, BuildReport, Failure, Hello, MatchReport, Message, Refusal, Welcome, parcels
from workers.contract.batches import BatchClaim, BatchReport
from workers.contract.live import Awaited, FrameBatch
from workers.contract.parcels import read_parcel
from workers.contract.sources import SourceReport

from .infra import health, notify, storage
from .matches import claims, leases, lifecycle, streams, suspensions
from .matches.leases import StaleAttempt
from .models import SourceAttempt, Worker, WorkerToken
from .models.identifiers import hash_secret
from .packages import routes, runtimes
from .packages.routes import Answer, Handler

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 1024 * contract.MB
MAX_MESSAGE_BYTES = 32 * contract.MB
"""For a body that is not a report. The largest is a build's log."""
SMALL_BODY = 256 * 1024
"""A body up to this size is read before its token is checked, which saves a trip to the thread pool.
A larger one waits on disk."""
REST_SECONDS = 2
REPLY_PATH = re.compile(rf"{contract.ROUTES}attempts/([\w-]{{1,20}})/reply", re.ASCII)
REPLY_LOOKS = 4
LOOK_SECONDS = 0.5
"""A worker that waits for a person's move is kept waiting here, holding no thread, for so many looks."""


def _message(kind: type[parcels.M], body: IO[bytes]) -> parcels.M:
    if len(text := body.read(MAX_MESSAGE_BYTES + 1)) > MAX_MESSAGE_BYTES:
        raise ValueError(f"A message may be at most {MAX_MESSAGE_BYTES // contract.MB} MB.")
    return kind.model_validate_json(text)


def _hello(worker: Worker, _: str, body: IO[bytes]) -> Answer | None:
    hello = _message(Hello, body)
    Worker.objects.filter(pk=worker.pk).update(
        **hello.model_dump(exclude={"probe_passed"}),
        queue=contract.queue_for(hello.abilities),
        draining=False,
        seen_at=timezone.now(),
    )
    welcome = Welcome(probe=suspensions.review(worker, hello), runtimes=runtimes.lacked_by(hello.abilities))
    return (200, welcome.model_dump_json(exclude_defaults=True).encode()) if welcome != Welcome() else None


def _goodbye(worker: Worker, _: str, body: IO[bytes]) -> None:
    Worker.objects.filter(pk=worker.pk).update(draining=True)


def _claim(claim: Callable[[Worker, str], Message | None], worker: Worker, key: str) -> Answer:
    order = None if health.disk_problem() else claim(worker, key)
    return _orders(worker, [order] if order else [])


def _claim_batch(worker: Worker, _: str, body: IO[bytes]) -> Answer:
    wanted = _message(BatchClaim, body)
    return _orders(worker, [] if health.disk_problem() else lifecycle.claim_batch(worker, wanted.matches))


def _orders(worker: Worker, orders: Sequence[Message]) -> Answer:
    if orders:
        return 200, b"\n".join(map(contract.pack_order, orders))
    if claims.takes_no_work(worker):
        return _error(409, "This worker is taking no work just now.", REST_SECONDS)
    return _error(409, "There is nothing to claim.")


def _report_batch(worker: Worker, _: str, body: IO[bytes]) -> None:
    batch, files = read_parcel(BatchReport, body)
    for attempt_id, refusal in lifecycle.report_batch(worker, batch.results, files).items():
        if isinstance(refusal, ValueError):
            lifecycle.fail(worker, attempt_id, f"The site refused its report. {refusal}")
    lifecycle.give_back(worker, batch.unplayed)


def _file(worker: Worker, digest: str, _: IO[bytes]) -> Answer:
    if not leases.may_fetch(worker, digest):
        return _error(404, "None of this worker's running attempts names that file.")
    if (content := storage.load_intact_blob(digest)) is None:
        lost_files.end_attempts_needing(worker, digest)
        raise StaleAttempt
    return 200, content


def _fail(fail: Callable[[Worker, str, str, bool], None], worker: Worker, key: str, body: IO[bytes]) -> None:
    failure = _message(Failure, body)
    if failure.unfit:
        suspensions.suspend(worker, failure.reason)
    fail(worker, key, failure.reason, failure.counts)


def _frames(worker: Worker, key: str, body: IO[bytes]) -> Answer:
    text = body.read(MAX_MESSAGE_BYTES)
    batch = FrameBatch.model_validate_json(text) if text else None
    watching = streams.add(worker, key, batch) if batch else streams.is_watched(worker, key)
    return 200, watching.model_dump_json().encode()


def _reply(worker: Worker, key: str, body: IO[bytes]) -> Answer | None:
    reply = streams.reply(worker, key, _message(Awaited, body).question)
    return (200, reply.model_dump_json().encode()) if reply else None


ROUTES: Mapping[str, Handler] = {
    "POST hello": _hello,
    "POST goodbye": _goodbye,
    "POST matches/claim": lambda worker, key, _: _claim(lifecycle.claim, worker, key),
    "POST claims": _claim_batch,
    "POST reports": _report_batch,
    "POST attempts/renew": lambda worker, key, _: lifecycle.renew(worker, key),
    "POST attempts/report": lambda worker, key, body: lifecycle.report(worker, key, *read_parcel(MatchReport, body)),
    "POST attempts/fail": partial(_fail, lifecycle.fail),
    "POST attempts/frames": _frames,
    "POST attempts/reply": _reply,
    "POST builds/claim": lambda worker, key, _: _claim(builds.claim, worker, key),
    "POST build-attempts/renew": lambda worker, key, body: builds.progress(
        worker, key, _message(BuildProgress, body).log
    ),
    "POST build-attempts/report": lambda worker, key, body: builds.report(worker, key, *read_parcel(BuildReport, body)),
    "POST build-attempts/fail": partial(_fail, builds.fail),
    "POST source-jobs/claim": lambda worker, key, _: _claim(source_jobs.claim, worker, key),
    "POST source-attempts/renew": lambda worker, key, _: leases.renew(SourceAttempt, worker, key),
    "POST source-attempts/report": lambda worker, key, body: source_jobs.report(
        worker, key, *read_parcel(SourceReport, body)
    ),
    "POST source-attempts/fail": partial(_fail, source_jobs.fail),
    "GET files": _file,
    **routes.ROUTES,
}
PATH = re.compile(r"([a-z-]+)(?:/([\w-]+)(/[a-z]+)?)?", re.ASCII)


def answer(method: str, path: str, secret: str, name: str, body: bytes | IO[bytes]) -> Answer:
    parts = PATH.fullmatch(path.removeprefix(contract.ROUTES))
    handler = ROUTES.get(f"{method} {parts[1]}{parts[3] or ''}") if parts else None
    if not (parts and handler):
        return _error(404, "There is no such route.")
    try:
        worker = _worker(secret, name)
        if worker is None:
            return _error(401, "This worker's token is unknown or revoked. Make a new one on the operations page.")
        return handler(worker, parts[2] or "", io.BytesIO(body) if isinstance(body, bytes) else body) or (204, b"")
    except StaleAttempt:
        return _error(409, "This attempt no longer holds its work.")
    except ValueError as error:
        return _error(400, str(error))
    except (OSError, DatabaseError, InterfaceError) as error:
        connection.close()
        return _unavailable(error)


def _unavailable(error: Exception) -> Answer:
    if health.is_disk_full(error):
        log.error("The site's disk is full. Results wait on their workers until there is room.")
        return _error(507, "The site's disk is full.")
    log.error("A worker's call failed; it will be repeated.", exc_info=error)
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
        "SELECT worker.id, problem, strikes, suspensions, suspended_until FROM orchestrator_worker worker "
        "JOIN orchestrator_workertoken token ON token.id = worker.token_id "
        "WHERE token.secret_hash = %s AND token.revoked_at IS NULL AND worker.name = %s",
        [secret_hash, name],
    )


def _error(status: int, message: str, rest_seconds: float = 0) -> Answer:
    return status, Refusal(error=message, rest_seconds=rest_seconds).model_dump_json(exclude_defaults=True).encode()


@cache
def _threads() -> ThreadPoolExecutor:
    """Each keeps its database connection. They are few, so that workers cannot crowd out the pages."""
    return ThreadPoolExecutor(2 if connection.vendor == "sqlite" else 4, thread_name_prefix="worker-api")


@cache
def _patient_threads() -> ThreadPoolExecutor:
    """For the routes that wait on the package index, which must not keep a result from being reported."""
    return ThreadPoolExecutor(4, thread_name_prefix="worker-packages")


async def application(
    scope: Mapping[str, Any], receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
) -> None:
    headers = {name.decode("latin-1"): value.decode("utf-8", "replace") for name, value in scope["headers"]}
    secret = headers.get("authorization", "").removeprefix("Bearer ")
    name = headers.get(contract.NAME_HEADER.lower(), "")[:100] or "worker"
    is_slow = scope["path"].removeprefix(contract.ROUTES).startswith(routes.PREFIXES)
    threads = _patient_threads() if is_slow else _threads()
    try:
        with tempfile.SpooledTemporaryFile(SMALL_BODY, dir=str(settings.DATA_DIR)) as body:

            async def call() -> Answer:
                body.seek(0)
                arguments = (scope["method"], scope["path"], secret, name, body)
                return await asyncio.get_running_loop().run_in_executor(threads, answer, *arguments)

            status, content = await _receive_into(body, receive, secret, name) or await call()
            if status == 204 and (awaiting := REPLY_PATH.fullmatch(scope["path"])):
                status, content = await _once_replied(awaiting[1], call)
    except OSError as error:
        status, content = _unavailable(error)
    if isinstance(content, Path):
        await _send_file(content, send)
        return
    kind = b"application/octet-stream" if scope["method"] == "GET" and status == 200 else b"application/json"
    response_headers = [(b"content-type", kind), (b"content-length", str(len(content)).encode())]
    await send({"type": "http.response.start", "status": status, "headers": response_headers if content else []})
    await send({"type": "http.response.body", "body": content})


async def _once_replied(attempt_id: str, call: Callable[[], Awaitable[Answer]]) -> Answer:
    async with notify.listening(notify.reply_group(attempt_id)) as next_change:
        for _ in range(REPLY_LOOKS):
            await next_change(LOOK_SECONDS)
            status, content = await call()
            if status != 204:
                break
    return status, content


async def _send_file(path: Path, send: Callable[[Any], Awaitable[None]]) -> None:
    """A piece at a time, since every worker may ask for the same large file at once."""
    with path.open("rb") as file:
        size = str(os.fstat(file.fileno()).st_size).encode()
        headers = [(b"content-type", b"application/octet-stream"), (b"content-length", size)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        while chunk := await asyncio.to_thread(file.read, contract.MB):
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
    await send({"type": "http.response.body", "body": b""})


async def _receive_into(
    body: IO[bytes], receive: Callable[[], Awaitable[Any]], secret: str, name: str
) -> Answer | None:
    """Returns a refusal, if the body is not to be read to its end."""
    size = 0
    more = True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            return _error(400, "The body did not arrive whole.")
        was_small = size <= SMALL_BODY
        size += len(message["body"])
        if size > MAX_BODY_BYTES:
            return _error(413, f"A report may be at most {MAX_BODY_BYTES // contract.MB} MB.")
        grew_large = was_small and size > SMALL_BODY
        if grew_large and not await asyncio.get_running_loop().run_in_executor(_threads(), _worker, secret, name):
            return _error(401, "This worker's token is unknown or revoked.")
        body.write(message["body"])
        more = message.get("more_body", False)
    return None
