from django.http import HttpResponse
from django.shortcuts import render

from dashboard import filters
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.errors import NotFound
from orchestrator.reads.bracket import bracket
from orchestrator.reads.competitions import header, scope_of


@live
def page(request: Request, slug: str) -> HttpResponse:
    """The bracket that was asked for; or else the latest that has begun, or the first."""
    stages = [stage for stage in header(request.viewer, slug).stages if stage.is_bracket]
    if not stages:
        raise NotFound
    asked = filters.number(request, "stage")
    shown = [stage for stage in stages if stage.number == asked] or [stage for stage in stages if stage.begun]
    scope = scope_of(request.viewer, slug, (shown[-1] if shown else stages[0]).number)
    context = {"competition": scope.competition, "stage": scope.stage, "brackets": stages, "bracket": bracket(scope)}
    return render(request, "bracket/page.html", context)
