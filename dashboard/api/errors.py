"""Every refusal has one shape: {"error": {"code", "message", "fields"}}."""

import logging
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Literal

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError, ValidationError

from dashboard.api.shapes import Shape
from games.errors import InputError
from orchestrator.errors import Forbidden, NotFound, TooMany
from orchestrator.reads.disk import full_disk_message
from orchestrator.reads.downloads import LostFile

log = logging.getLogger(__name__)

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    410: "lost",
    413: "too_large",
    429: "too_many",
    500: "server_error",
    507: "disk_full",
}


class Unauthenticated(Exception):
    pass


class Problem(Shape):
    code: Literal[tuple(CODES.values())]  # type: ignore[valid-type]
    message: str
    """Written to be shown to a person."""
    fields: dict[str, str]
    """What is wrong with each parameter, where that is the trouble."""


class Refusal(Shape):
    error: Problem


def refusal(status: int, message: str, fields: Mapping[str, str] | None = None, **headers: str) -> HttpResponse:
    problem = {"code": CODES[status], "message": message, "fields": fields or {}}
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return JsonResponse({"error": problem}, status=status, headers=named)


def answer_error(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, NotFound | Http404):
        # The message stays out: a hidden thing must answer exactly as a missing one does.
        return nothing_here(request)
    if isinstance(error, Unauthenticated):
        return refusal(401, str(error), WWW_Authenticate="Bearer")
    if isinstance(error, Forbidden):
        return refusal(403, str(error))
    if isinstance(error, TooMany):
        return refusal(429, str(error), Retry_After=str(error.retry_after))
    if isinstance(error, LostFile):
        return refusal(410, str(error))
    if isinstance(error, ValidationError):
        fields = {_field(found["loc"]): found["msg"] for found in error.errors}
        return refusal(400, " ".join(f"{name}: {problem}." for name, problem in fields.items()), fields)
    if isinstance(error, HttpError):
        return refusal(400, "The body is not JSON, or is too large.")
    if isinstance(error, InputError | SuspiciousOperation | MultiPartParserError):
        return refusal(400, str(error))
    if message := full_disk_message(error):
        return refusal(507, message)
    log.error("%s %r failed", request.method, request.path, exc_info=error)
    return refusal(500, "The site failed, through no fault of the request. Try again later.")


@csrf_exempt
def nothing_here(request: HttpRequest) -> HttpResponse:
    return refusal(404, "There is nothing at this address that you may see.")


def naming_methods(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """django-ninja refuses a method in plain text, before any handler of ours is asked."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        return refusal(405, f"This address takes {response['Allow']}.", Allow=response["Allow"])

    return answer


def _field(location: tuple[object, ...]) -> str:
    """Without the source, and without the name that the view gives its body."""
    return ".".join(map(str, location[2 if location[0] == "body" else 1 :])) or "body"
