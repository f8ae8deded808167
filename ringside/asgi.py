"""The site as one ASGI application: pages, sockets, and the workers' routes."""

import asyncio
import gc
import os
from typing import Any

from channels.routing import URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ringside.settings")
_django = get_wsgi_application()

# These import models, which needs the set-up above.
from dashboard.api.socket import api_socket  # noqa: E402
from dashboard.live.routing import websocket_urlpatterns  # noqa: E402
from orchestrator import worker_api  # noqa: E402
from orchestrator.infra.waiting_requests import WaitingRequests  # noqa: E402
from ringside.web.page_cache import PageCache  # noqa: E402
from ringside.web.senders import is_signed_in  # noqa: E402
from ringside.web.socket_limit import SocketLimit  # noqa: E402
from ringside.web.static_files import with_hashed_files  # noqa: E402
from ringside.web.wsgi_bridge import on_threads  # noqa: E402
from workers.contract import ROUTES  # noqa: E402

_waiting = WaitingRequests()
_on_threads = on_threads(_django, _waiting, is_signed_in)
pages = PageCache(_on_threads)
files = with_hashed_files(_on_threads)
sockets = AllowedHostsOriginValidator(CookieMiddleware(URLRouter(websocket_urlpatterns)))
_socket_limit = SocketLimit()

# A full collection stops every page and socket for a tenth of a second. These make it rarer and shorter.
gc.freeze()
gc.set_threshold(20_000)


async def application(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "websocket":
        # Programs send no Origin header, and need none: the API's socket takes no cookies.
        await _socket_limit.serve(api_socket if scope["path"].startswith("/api/") else sockets, scope, receive, send)
    elif scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["path"].startswith(ROUTES):
        # Sessions, CSRF and the rest would cost more than the workers' routes themselves.
        await worker_api.application(scope, receive, send)
    elif scope["path"].startswith(settings.STATIC_URL):
        await files(scope, receive, send)
    else:
        await pages(scope, receive, send)


async def _lifespan(receive: Any, send: Any) -> None:
    await receive()
    await asyncio.to_thread(_waiting.start)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(_waiting.stop)
    await send({"type": "lifespan.shutdown.complete"})
