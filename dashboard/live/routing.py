from django.urls import re_path

from dashboard.live.pages import page_socket

# The last takes every address, so that an unknown one is refused like a hidden one.
websocket_urlpatterns = [re_path(r"", page_socket)]  # type: ignore[arg-type]
