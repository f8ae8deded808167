"""Carries out a form once, however often it is sent: by a double click, a reload, the Back button or a retry.

Django masks its CSRF token afresh for every page, so the token names one showing of a form, and no template or script
needs to do anything. With the sender, the address and the contents it makes a key. The first request with a key runs
the view; any other waits for it, and is sent to the page that it led to.

Only a form that succeeded, and so redirected, is remembered. A view that answers with a new secret instead takes
that from `secret_for`, so that running it again finds the same one.
"""

import hashlib
import logging
import time
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from dashboard.forms.refusals import was_refused
from dashboard.middleware import Request, refusal
from orchestrator.commands import submissions
from orchestrator.reads.disk import full_disk_message

log = logging.getLogger(__name__)

MAX_WAIT_SECONDS = 20
POLL_SECONDS = 0.05
OPEN_TO_VISITORS = ("account_signup", "first-organiser", "reset-password")
"""Not signing in: a browser drops the first answer to a double click, and the session with it."""
FINGERPRINT = "form_fingerprint"
CLAIMED = "claimed_submission"


class SubmitOnceMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        response = self.get_response(request)
        if key := vars(request).get(CLAIMED):
            location = response.get("Location", "")
            try:
                if location.startswith("/") and not was_refused(request):
                    submissions.finish(key, location)
                else:
                    submissions.forget(key)
            except DatabaseError:
                log.exception("The outcome of a form sent to %r was not recorded.", request.resolver_match)
        return response

    def process_view(self, request: Request, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False) or not _is_from_a_page(request):
            return None
        vars(request)[FINGERPRINT] = _fingerprint(request)
        key = _derived(request, "key")
        try:
            location = _wait_for_turn(key)
        except DatabaseError as error:
            if full_disk_message(error):
                return None  # The view will say so.
            raise
        if location is None:
            vars(request)[CLAIMED] = key
            return None
        if not location:
            explanation = "This form was sent twice, and the first has not ended. Look at whether it took effect."
            return refusal(request, 409, "clock", "Already under way", explanation)
        if not request.user.is_authenticated:
            messages.success(request, "That is done. Sign in to go on.")
            return redirect("account_login")
        messages.info(request, "That form was sent twice, and was carried out once.")
        return redirect(location)


def secret_for(request: HttpRequest) -> str | None:
    """The same whenever this form is sent again, and stored nowhere. None if no page of ours sent it."""
    return _derived(request, "secret") if FINGERPRINT in vars(request) else None


def _is_from_a_page(request: HttpRequest) -> bool:
    if request.method != "POST" or request.resolver_match is None:
        return False
    if not (request.user.is_authenticated or request.resolver_match.url_name in OPEN_TO_VISITORS):
        return False
    # A script may send its cookie's shorter, unmasked token, which is the same for all that it does.
    return len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH


def _fingerprint(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, digest.hexdigest()))
    return ascii((request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files))


def _derived(request: HttpRequest, purpose: str) -> str:
    return salted_hmac(f"ringside.submission.{purpose}", vars(request)[FINGERPRINT], algorithm="sha256").hexdigest()


def _wait_for_turn(key: str) -> str | None:
    """As `submissions.begin`, once the request that is ahead has ended or the wait has run out."""
    give_up_at = time.monotonic() + MAX_WAIT_SECONDS
    while (location := submissions.begin(key)) == "" and time.monotonic() < give_up_at:
        time.sleep(POLL_SECONDS)
    return location
