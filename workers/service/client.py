"""The worker's side of the routes in workers/contract/.

It uses http.client, which costs a fifth of httpx's CPU for each request, and there are two requests a match.
"""

import http.client
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from urllib.parse import quote, urlsplit

from games.errors import HostFailure, InputError, Outage
from workers.contract import MB, NAME_HEADER, ROUTES, Message, Refusal
from workers.playing.threads import start_unless

logger = logging.getLogger(__name__)
PATIENCE_SECONDS = 120.0
"""Long enough for the server to restart."""
TIMEOUT_SECONDS = 60

Body = bytes | list[bytes]
"""A list is sent part by part, so that a large body is never copied."""


class Stale(Exception):
    """There is nothing to claim, or the attempt is no longer ours."""

    def __init__(self, message: str = "", rest_seconds: float = 0) -> None:
        super().__init__(message)
        self.rest_seconds = rest_seconds


class Unreachable(HostFailure):
    pass


class Refused(HostFailure):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TokenRejected(HostFailure):
    """The server does not accept this worker's token."""


class Client:
    """One kept-alive connection, for one thread."""

    def __init__(self, server: str, name: str, token: str) -> None:
        self.server = server
        self._name = name
        self._token = token
        try:
            url = urlsplit(server)
            port = url.port
        except ValueError as error:
            raise InputError(f"{server!r} is not a server's address: {error}.") from None
        if url.scheme not in ("http", "https") or not url.hostname:
            raise InputError(f"{server!r} is not a server's address. It must start with http:// or https://.")
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        self._connection = kind(url.hostname, port, timeout=TIMEOUT_SECONDS)
        self._prefix = url.path.rstrip("/") + ROUTES
        self._headers = {"Authorization": f"Bearer {token}", NAME_HEADER: quote(name, safe=" @:")}

    def another(self) -> "Client":
        return Client(self.server, self._name, self._token)

    def close(self) -> None:
        self._connection.close()

    def post(self, route: str, body: Message | Body = b"", patience: float = PATIENCE_SECONDS) -> bytes:
        if isinstance(body, Message):
            return self._request("POST", route, body.model_dump_json().encode(), "application/json", patience)
        if isinstance(body, list) and _length(body) <= MB:
            body = b"".join(body)  # One write is quicker.
        return self._request("POST", route, body, "application/octet-stream", patience)

    def fetch(self, digest: str) -> bytes:
        return self.get(f"files/{digest}")

    def get(self, route: str) -> bytes:
        return self._request("GET", route, None, "application/octet-stream", PATIENCE_SECONDS)

    def _request(self, method: str, route: str, body: Body | None, kind: str, patience: float) -> bytes:
        headers = {**self._headers, "Content-Type": kind}
        if isinstance(body, list):
            headers["Content-Length"] = str(_length(body))
        deadline = time.monotonic() + patience
        pause = 0.0
        while True:
            try:
                self._connection.request(method, self._prefix + route, body, headers)
                response = self._connection.getresponse()
                status = response.status
                content = response.read()
            except (OSError, http.client.HTTPException) as error:
                self.close()
                trouble = str(error)
            except BaseException:
                self.close()
                raise
            else:
                if status == 202:  # The site has waited a while for a download, which goes on.
                    deadline = time.monotonic() + patience
                    continue
                if status < 300:
                    return content
                trouble = f"{status} {content[:300].decode(errors='replace')}".strip()
                if status == 409:
                    raise Stale(trouble, _refusal_in(content).rest_seconds)
                if status == 401:
                    raise TokenRejected(f"{self.server} does not accept this worker's token. It may have been revoked.")
                if status == 424:
                    refusal = _refusal_in(content)
                    raise Outage(refusal.error) if refusal.is_outage else Refused(refusal.error or trouble, status)
                if status < 500 and status != 429:
                    raise Refused(f"The server refused {route}: {trouble}", status)
            # The first retry is at once and always made, as the server closes idle connections.
            if pause and time.monotonic() + pause > deadline:
                raise Unreachable(f"{self.server} cannot be reached: {trouble}")
            time.sleep(pause)
            pause = min(2.0, pause * 2 or 0.1)


def _length(parts: list[bytes]) -> int:
    return sum(map(len, parts))


def _refusal_in(content: bytes) -> Refusal:
    with suppress(ValueError):
        return Refusal.model_validate_json(content)
    return Refusal()


@contextmanager
def lease(
    client: Client, route: str, every: float, progress: Callable[[], Message | bytes] = bytes
) -> Iterator[Callable[[], None]]:
    """Renew an attempt in the background. Gives a function that raises Stale once the attempt has been lost."""
    with leases(client, lambda: [route], every, progress) as check:
        yield partial(check, route)


@contextmanager
def leases(
    client: Client, routes: Callable[[], list[str]], every: float, progress: Callable[[], Message | bytes] = bytes
) -> Iterator[Callable[[str], None]]:
    """As `lease`, for whichever attempts `routes` names at each renewal. The function that it gives takes a route."""
    done = threading.Event()
    lost: set[str] = set()

    def renew() -> None:
        while not done.wait(every):
            with closing(client.another()) as own:
                # The latest first: it is the one being played.
                for route in [route for route in reversed(routes()) if route not in lost]:
                    try:
                        own.post(route, progress(), patience=every)
                    except (Stale, TokenRejected):
                        lost.add(route)
                    except HostFailure as failure:
                        logger.info("A lease was not renewed: %s", failure)

    def check(route: str) -> None:
        if route in lost:
            raise Stale("The lease was lost.")

    start_unless(done, renew, "lease")
    try:
        yield check
    finally:
        done.set()
