"""The workers' routes for runtimes and packages. workers/contract/ lists them."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import IO

import orjson

from games.errors import HostFailure, Outage
from games.runtimes.pins import this_platform
from orchestrator.infra.package_rules import package_rules
from orchestrator.models import Worker
from workers.contract import Message, PackageQuery, Refusal, SharedPackages
from workers.contract.parcels import read_parcel

from . import downloads, requirements, runtimes

MAX_QUERY_BYTES = 8192
Answer = tuple[int, bytes | Path]
Handler = Callable[[Worker, str, IO[bytes]], Answer | None]


def _runtime(_: Worker, runtime_id: str, body: IO[bytes]) -> Answer:
    if pin := runtimes.on_offer().get(runtime_id):
        return HTTPStatus.OK, orjson.dumps({"pin": asdict(pin), "platform": this_platform()})
    return _refusal(HTTPStatus.NOT_FOUND, "The site has not installed that runtime.")


def _runtime_file(_: Worker, digest: str, body: IO[bytes]) -> Answer:
    if not (wanted := runtimes.pinned_file(digest)):
        return _refusal(HTTPStatus.NOT_FOUND, "None of the site's runtimes has that file.")
    return _file(downloads.kept_soon(digest, digest, partial(runtimes.download, wanted)))


def _rules(worker: Worker, attempt_id: str, body: IO[bytes]) -> Answer:
    requirements.running_attempt(worker, attempt_id)
    return _message(package_rules())


def _list(attempt: requirements.Running, body: IO[bytes]) -> Answer:
    # An address may hold the index's password, and a worker has no use for it.
    files = [asdict(listed) | {"url": ""} for listed in requirements.files_of(_query(body).name)]
    return HTTPStatus.OK, orjson.dumps(files)


def _download(attempt: requirements.Running, body: IO[bytes]) -> Answer:
    from games.runtimes.unpacking import TooLarge

    query = _query(body)
    for listed in requirements.files_of(query.name):
        if listed.file == query.file:
            try:
                return _file(requirements.download(listed))
            except TooLarge:
                return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That file is over the limit.")
    return _refusal(HTTPStatus.NOT_FOUND, "The package index does not list that file.")


def _recall(attempt: requirements.Running, body: IO[bytes]) -> Answer:
    return _message(requirements.recall(attempt, _query(body).key or ""))


def _keep(attempt: requirements.Running, body: IO[bytes]) -> Answer:
    return _message(requirements.keep(attempt, *read_parcel(SharedPackages, body)))


def _while_on(
    handler: Callable[[requirements.Running, IO[bytes]], Answer], worker: Worker, attempt_id: str, body: IO[bytes]
) -> Answer:
    attempt = requirements.running_attempt(worker, attempt_id)
    if not package_rules().enabled:
        return _refusal(HTTPStatus.FORBIDDEN, "This site does not install packages.")
    try:
        return handler(attempt, body)
    except Outage as outage:
        refusal = Refusal(error=str(outage), is_outage=requirements.may_wait(attempt))
        return HTTPStatus.FAILED_DEPENDENCY, refusal.model_dump_json().encode()


def _unless_index_fails(handler: Handler, worker: Worker, key: str, body: IO[bytes]) -> Answer | None:
    try:
        return handler(worker, key, body)
    except HostFailure as failure:
        return _refusal(HTTPStatus.FAILED_DEPENDENCY, str(failure))


def _query(body: IO[bytes]) -> PackageQuery:
    return PackageQuery.model_validate_json(body.read(MAX_QUERY_BYTES))


def _file(path: Path | None) -> Answer:
    return (HTTPStatus.OK, path) if path else (HTTPStatus.ACCEPTED, b"")


def _message(message: Message) -> Answer:
    return HTTPStatus.OK, message.model_dump_json().encode()


def _refusal(status: int, error: str) -> Answer:
    return status, Refusal(error=error).model_dump_json(exclude_defaults=True).encode()


_HANDLERS: Mapping[str, Handler] = {
    "GET runtimes": _runtime,
    "GET runtime-files": _runtime_file,
    "POST packages/rules": _rules,
    "POST packages/list": partial(_while_on, _list),
    "POST packages/download": partial(_while_on, _download),
    "POST packages/recall": partial(_while_on, _recall),
    "POST packages/keep": partial(_while_on, _keep),
}
ROUTES: Mapping[str, Handler] = {route: partial(_unless_index_fails, handler) for route, handler in _HANDLERS.items()}
PREFIXES = ("runtimes/", "runtime-files/", "packages/")
