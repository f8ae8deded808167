"""The site as one ASGI application: pages, sockets, and the workers' routes."""

import gc
import os
from typing import Any

from channels.routing import URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from channels.sessions import SessionMiddlewareStack
from django.core.wsgi import get_wsgi_application

from ringside.web.wsgi_bridge import on_threads

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ringside.settings")
pages = on_threads(get_wsgi_application())

# These import models, which needs the set-up above.
from dashboard.api.socket import api_socket  # noqa: E402
from dashboard.live.routing import websocket_urlpatterns  # noqa: E402
from orchestrator import worker_api  # noqa: E402
from workers.contract import ROUTES  # noqa: E402

sockets = AllowedHostsOriginValidator(SessionMiddlewareStack(URLRouter(websocket_urlpatterns)))

# A full collection stops every page and socket for a tenth of a second. These make it rarer and shorter.
gc.freeze()
gc.set_threshold(20_000)


async def application(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "websocket":
        # Programs send no Origin header, and need none: the API's socket takes no cookies.
        await (api_socket if scope["path"].startswith("/api/") else sockets)(scope, receive, send)
    elif scope["type"] != "http":
        return
    elif scope["path"].startswith(ROUTES):
        # Sessions, CSRF and the rest would cost more than the workers' routes themselves.
        await worker_api.application(scope, receive, send)
    else:
        await pages(scope, receive, send)
