from django.urls import path, re_path

from dashboard.live.consumers import MatchConsumer
from dashboard.live.pages import page_socket

websocket_urlpatterns = [
    path("ws/m/<slug:match_id>/", MatchConsumer.as_asgi()),
    # The last takes every address, so that an unknown one is refused like a hidden one.
    re_path(r"", page_socket),  # type: ignore[arg-type]
]
