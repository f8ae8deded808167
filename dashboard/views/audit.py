"""The audit log of one competition, or of the whole site."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from dashboard import filters
from dashboard.middleware import Request
from orchestrator.reads import audit
from orchestrator.reads.competitions import header

PAGE = 100
MAX_ID = 10**15


def of_competition(request: Request, slug: str) -> HttpResponse:
    context = _listed(request, slug) | {"competition": header(request.viewer, slug)}
    return render(request, "manage/audit.html", context)


def of_site(request: Request) -> HttpResponse:
    return render(request, "accounts/audit.html", _listed(request, ""))


def _listed(request: Request, slug: str) -> dict[str, Any]:
    search = request.GET.get("q", "")
    before = filters.number(request, "before", most=MAX_ID)
    lines = audit.entries(request.viewer, slug, PAGE + 1, before, search)
    older = lines[PAGE - 1].id if len(lines) > PAGE else None
    return {"lines": lines[:PAGE], "older": older, "before": before, "search": search}
