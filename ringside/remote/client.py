"""Calls to a site's API. A refusal is an InputError in the site's words; a site out of reach is a HostFailure."""

import ssl
import sys
import time
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

from games.errors import HostFailure, InputError
from ringside.remote import credentials
from workers.logs import printable

RETRIES = 3
MAX_WAIT_SECONDS = 65
"""A rate limit that passes sooner than this is waited out; a quota that takes longer is reported."""


class Missing(InputError):
    """Not there, or not for this person to see."""


class Site:
    def __init__(self, address: str, token: str) -> None:
        self.address = address
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(
            base_url=f"{address}/api/v1/",
            headers=headers,
            timeout=httpx.Timeout(120, connect=15),
            verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            proxy=_proxy_for(address),
            trust_env=False,
        )

    def get(self, *path: object, **query: Any) -> Any:
        return self.json(self.call("GET", *path, params={name: value for name, value in query.items() if value}))

    def each(self, *path: object, **query: Any) -> Iterator[Any]:
        """Every item of a paged list."""
        page: dict[str, Any] = {"cursor": "", "more": True}
        while page["more"]:
            page = self.get(*path, **query, cursor=page["cursor"])
            yield from page["items"]

    def own_bot(self, name: str, game: str | None = None) -> dict[str, Any] | None:
        """By name, in any letter case, or by id."""
        bots = self.each("bots", game=game)
        found = [bot for bot in bots if name.casefold() in (bot["name"].casefold(), bot["id"])]
        if len(found) > 1:
            games = " and ".join(bot["game"] for bot in found)
            raise InputError(printable(f"You have a bot called {name} for {games}. Say which with --game."))
        return found[0] if found else None

    def json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise InputError(f"{self.address} does not answer as a Ringside site does. Check the address.") from None

    def pieces(self, *path: object, **query: Any) -> Iterator[bytes]:
        """A file that may be too large to hold."""
        response = self.call("GET", *path, stream=True, params={name: value for name, value in query.items() if value})
        try:
            yield from response.iter_bytes()
        except httpx.RequestError as error:
            raise HostFailure(f"The download from {self.address} broke off: {error or 'it took too long'}.") from None
        finally:
            response.close()

    def call(self, method: str, *path: object, stream: bool = False, **options: Any) -> httpx.Response:
        url = "/".join(quote(str(part), safe="", errors="replace") for part in path)
        for attempt in count():
            # A POST that may have arrived is not sent again: it would upload twice.
            again = attempt < RETRIES and method != "POST"
            try:
                response = self._http.send(self._http.build_request(method, url, **options), stream=stream)
                if not response.is_success:
                    response.read()
            except httpx.InvalidURL as error:
                raise InputError(f"{self.address} is not a site's address: {error}") from None
            except httpx.RequestError as error:
                if not again:
                    raise HostFailure(f"{self.address} cannot be reached: {error or 'it took too long'}.") from None
                time.sleep(0.25 * 3**attempt)
                continue
            wait = response.headers.get("Retry-After", "")
            if response.status_code == 429 and attempt < RETRIES and wait.isdecimal() and int(wait) < MAX_WAIT_SECONDS:
                print(f"Waiting {wait} s for the site's rate limit.", file=sys.stderr)
                time.sleep(int(wait))
            elif response.is_server_error and again:
                time.sleep(0.25 * 3**attempt)
            else:
                break
        if not response.is_success:
            raise self._refusal(response)
        return response

    def _refusal(self, response: httpx.Response) -> Exception:
        status = response.status_code
        if status == 507:
            return HostFailure(f"The disk of {self.address} is full, so this was not saved. Tell an organiser.")
        if response.is_server_error:
            return HostFailure(f"{self.address} answered {status} {response.reason_phrase}. Try again later.")
        if response.is_redirect:
            return InputError(
                printable(f"{self.address} sends us on to {response.headers['Location']}. Use that site.")
            )
        if status == 413:
            return InputError(f"The upload is larger than {self.address} takes.")
        if status == 401 and "Authorization" not in self._http.headers:
            return InputError(f"Run `ringside login {self.address}` first, or set RINGSIDE_TOKEN.")
        try:
            message = printable(response.json()["error"]["message"])
        except (ValueError, LookupError, TypeError):
            return InputError(f"{self.address} does not answer as a Ringside site does ({status}). Check the address.")
        return {404: Missing, 429: HostFailure}.get(status, InputError)(message)


def _proxy_for(address: str) -> str | None:
    """The system's HTTP proxy. With a SOCKS one we connect directly, as a worker always does."""
    site = urlsplit(address)
    proxies = getproxies()
    proxy = proxies.get(site.scheme) or proxies.get("all")
    if not proxy or proxy.lower().startswith("socks") or proxy_bypass(site.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def connect(typed: str | None) -> Site:
    address = credentials.site_address(typed)
    return Site(address, credentials.token_for(address))


def competition_on(site: Site, slug: str) -> dict[str, Any]:
    try:
        return site.get("competitions", slug.strip().lower())
    except Missing:
        raise InputError(f"{site.address} has no competition {slug!r} that you can see. Use its slug.") from None
