"""The operations pages: one competition's queue, and the workers and disk that all competitions share."""

import shlex

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms.refusals import shown_as_message
from dashboard.live.pages import live
from dashboard.middleware import Request
from dashboard.submissions import secret_for
from orchestrator.commands import competitions, workers
from orchestrator.reads import archiving, operations
from orchestrator.reads.competitions import header


@live
def of_competition(request: Request, slug: str) -> HttpResponse:
    viewer = request.viewer
    context = {
        "queue": operations.queue(viewer, slug),
        "competition": header(viewer, slug),
        "setbacks": operations.failed_attempts(viewer, slug),
        "stranded": operations.stranded(viewer, slug),
        "files": archiving.files(viewer, slug),
    }
    return render(request, "operations/competition.html", context | _machinery(request, slug))


@require_POST
def pause(request: Request, slug: str) -> HttpResponse:
    paused = request.POST.get("paused") == "yes"
    with shown_as_message(request, "Paused. Matches that are running will finish." if paused else "Play has resumed."):
        competitions.set_paused(request.viewer, slug, paused)
    back = request.POST.get("back")
    return redirect(back if back in ("manage-operations", "manage-stages") else "manage", slug)


@never_cache
def of_site(request: Request) -> HttpResponse:
    """A new token is shown in the answer to its POST, and nowhere else."""
    context = _machinery(request)
    command = ""
    if request.method == "POST":
        with shown_as_message(request):
            name = request.POST.get("name", "")
            command = _join_command(workers.issue_worker_token(request.viewer, name, secret_for(request)))
    context |= {
        "command": command,
        "tokens": operations.tokens(request.viewer),
        "is_admin": request.viewer.is_admin,
        "is_reachable": bool(settings.WORKER_BROKER_URL),
    }
    return render(request, "operations/site.html", context)


@require_POST
def revoke(request: Request, token_id: str) -> HttpResponse:
    with shown_as_message(request, "The token is revoked. What its workers were playing goes to others."):
        workers.revoke_worker_token(request.viewer, token_id)
    return redirect("operations")


def _machinery(request: Request, slug: str | None = None) -> dict[str, object]:
    viewer = request.viewer
    return {
        "alarms": operations.alarms(viewer),
        "workers": operations.workers(viewer),
        "disk": archiving.disk(viewer),
        "set_aside": operations.set_aside(viewer, slug),
    }


def _join_command(secret: str) -> str:
    # With `=`, since a secret may start with a hyphen.
    options = {
        "server": settings.SITE_URL,
        "broker": settings.WORKER_BROKER_URL or settings.BROKER_URL,
        "token": secret,
    }
    return shlex.join(["ringside", "worker", *(f"--{name}={value}" for name, value in options.items())])
