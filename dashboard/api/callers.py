"""Who is calling, and how often they may."""

import time
from contextlib import suppress
from ipaddress import ip_network

from django.conf import settings
from django.core.cache import cache
from ninja.security import HttpBearer
from redis import RedisError

from dashboard.api.errors import Unauthenticated
from dashboard.api.shapes import link
from dashboard.middleware import Request
from orchestrator.access import VISITOR, Viewer
from orchestrator.commands.tokens import use_token
from orchestrator.errors import TooMany

WINDOW = 60


class PersonalToken(HttpBearer):
    """Sets `request.viewer`. A browser's session may read but never write, so there is nothing to forge."""

    openapi_description = "Make one on the site, under Account → API tokens."

    def __init__(self, required: bool) -> None:
        super().__init__()
        self.required = required

    def __call__(self, request: Request) -> bool:  # type: ignore[override]
        header = request.headers.get("Authorization", "")
        viewer = self.authenticate(request, header) if header or request.method != "GET" else request.viewer
        count_call(viewer or VISITOR, request.META.get("REMOTE_ADDR", ""))
        if viewer is None:
            raise Unauthenticated(f"That token is not valid, or has been revoked. Make one at {link('tokens')}")
        if self.required and viewer.user_id is None:
            raise Unauthenticated(f"Send the header 'Authorization: Bearer TOKEN'. Make a token at {link('tokens')}")
        request.viewer = viewer
        return True

    def authenticate(self, request: object, token: str) -> Viewer | None:
        return bearer_of(token)


ANYONE = PersonalToken(required=False)
SIGNED_IN = PersonalToken(required=True)


def bearer_of(header: str) -> Viewer | None:
    """None for a bad token, which must not pass for a visitor: a script would silently see less."""
    if not header:
        return VISITOR
    scheme, _, secret = header.strip().partition(" ")
    return use_token(secret.strip()) if scheme.lower() == "bearer" else None


def count_call(viewer: Viewer, address: str) -> None:
    """Raises TooMany."""
    window, elapsed = divmod(int(time.time()), WINDOW)
    key = f"api:{window}:{viewer.user_id or _network(address)}"
    limit = settings.API_CALLS_PER_MINUTE
    calls = 0
    # A counter that is lost or out of reach must not take the API down with it.
    with suppress(ValueError, RedisError):
        calls = 1 if cache.add(key, 1, WINDOW + 1) else cache.incr(key)
    if calls > limit:
        wait = WINDOW - elapsed
        raise TooMany(f"The limit is {limit:,} calls a minute. Try again in {wait} s.", wait)


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        return str(ip_network((address, 64), strict=False)) if ":" in address and "." not in address else address
    return ""
