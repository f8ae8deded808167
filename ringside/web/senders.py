"""Whether a request comes from somebody who is signed in, told from its headers before its body is read."""

from collections.abc import Mapping

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections
from django.http import parse_cookie

from dashboard.api.callers import bearer_of


def is_signed_in(headers: Mapping[bytes, bytes]) -> bool:
    close_old_connections()
    viewer = bearer_of(headers.get(b"authorization", b"").decode("latin-1"))
    if viewer and viewer.user_id:
        return True
    cookies = parse_cookie(headers.get(b"cookie", b"").decode("latin-1"))
    return SESSION_KEY in SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
