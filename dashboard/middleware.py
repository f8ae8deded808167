"""What every page starts from (the viewer and their time zone), and what a refusal looks like."""

from collections.abc import Callable
from contextlib import suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from games.errors import InputError
from orchestrator.access import Viewer, viewer_of
from orchestrator.errors import Forbidden, NotFound, TooMany
from orchestrator.reads.downloads import LostFile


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
            return self.get_response(request)

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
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
        if isinstance(error, LostFile):
            return refusal(request, 410, "alert", "This file is lost", error)
        if isinstance(error, InputError):
            return refusal(request, 400, "alert", "That cannot be done", error)
        return None


def refusal(request: HttpRequest, status: int, symbol: str, heading: str, error: Exception) -> HttpResponse:
    context = {"status": status, "symbol": symbol, "heading": heading, "explanation": str(error)}
    return render(request, "errors/error.html", context, status=status)
