"""What every page starts from (the viewer and their time zone), and what a refusal looks like."""

import logging
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from requests import RequestException

from dashboard.accounts import MailNotSent
from games.errors import InputError
from orchestrator.access import Viewer, viewer_of
from orchestrator.errors import Forbidden, NotFound, TooMany
from orchestrator.reads.downloads import LostFile

log = logging.getLogger(__name__)


class Request(HttpRequest):
    """A request as views receive it."""

    viewer: Viewer


def zone_of(request: HttpRequest) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(request.COOKIES.get("zone", ""))
    return None


class ViewerMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        request.viewer = viewer_of(request.user)
        with timezone.override(zone_of(request) or timezone.get_default_timezone()):
            response = self.get_response(request)
            if isinstance(response, HttpResponseNotAllowed) and request.method == "GET":
                return _only_for_forms(request, response)
            return response

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, NotFound | Forbidden) and request.method == "POST" and not request.user.is_authenticated:
            messages.warning(
                request, "You are not signed in, so nothing was changed. Sign in, and send the form again."
            )
            return redirect_to_login(_page_of_form(request))
        if isinstance(error, NotFound):
            # The message stays out: a hidden thing must answer exactly as a missing one does.
            return render(request, "404.html", status=404)
        if isinstance(error, Forbidden) and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if isinstance(error, Forbidden):
            return refusal(request, 403, "lock", "Not for this account", error)
        if isinstance(error, TooMany):
            response = refusal(request, 429, "clock", "Too many for now", error)
            response["Retry-After"] = str(error.retry_after)
            return response
        if isinstance(error, MailNotSent):
            return refusal(request, 503, "alert", "No mail was sent", error)
        if isinstance(error, RequestException) and request.path.startswith("/accounts/"):
            log.error("The sign-in provider failed: %s", error)
            explanation = "It did not answer as it should. Try again later, or sign in with a password."
            return refusal(request, 503, "alert", "The sign-in provider is out of reach", explanation)
        if isinstance(error, LostFile):
            return refusal(request, 410, "alert", "This file is lost", error)
        if isinstance(error, InputError):
            return refusal(request, 400, "alert", "That cannot be done", error)
        return None


def _page_of_form(request: HttpRequest) -> str:
    """Signing in ends in a GET, which the form's own address may not take."""
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return "/"
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()


def _only_for_forms(request: HttpRequest, bare: HttpResponse) -> HttpResponse:
    explanation = "This address only receives a form, and nothing was changed. Go back to the form’s page, and send it."
    response = refusal(request, 405, "alert", "Nothing to show here", explanation)
    response["Allow"] = bare["Allow"]
    return response


def refusal(request: HttpRequest, status: int, symbol: str, heading: str, error: Exception | str) -> HttpResponse:
    context = {"status": status, "symbol": symbol, "heading": heading, "explanation": str(error)}
    return render(request, "errors/error.html", context, status=status)
