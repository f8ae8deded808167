"""Gzips text, unless the size of the answer could give a secret away (the BREACH attack)."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

TEXT = ("text/", "application/json", "image/svg+xml")


class CompressionMiddleware(GZipMiddleware):
    """Django's also pads each answer by a random amount, and masks the CSRF token afresh in each."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(TEXT)
        if not is_text or response.status_code == 206 or _may_leak(request, response):
            return response
        return super().process_response(request, response)


def _may_leak(request: HttpRequest, response: HttpResponseBase) -> bool:
    # New tokens and links are shown in answer to a form, or on pages that may not be stored.
    if request.method not in ("GET", "HEAD") or "no-store" in response.get("Cache-Control", ""):
        return True
    # The attack needs another site to make somebody's browser ask, many times, with guesses in the address.
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return from_elsewhere and settings.SESSION_COOKIE_NAME in request.COOKIES
