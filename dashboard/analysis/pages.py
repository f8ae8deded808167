"""Answers with a page about a stage, or with one of its tables as CSV."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from dashboard import filters
from dashboard.analysis.tables import Table
from dashboard.middleware import Request
from orchestrator.reads.competitions import MapName, Scope
from orchestrator.reads.standings import Standings, latest_standings, settled_standings


def standings_for(request: Request, scope: Scope, on: MapName | None = None) -> Standings:
    """A page is told of the next fit, and a download is not."""
    return settled_standings(scope, on) if "csv" in request.GET else latest_standings(scope, on)


def is_being_fitted(scope: Scope, table: Standings) -> bool:
    """While a stage runs, a fit that is a little behind is not worth a notice."""
    return not table.is_current and (scope.stage.state == "finished" or not table.ratings)


def respond(
    request: Request, template: str, scope: Scope, tables: Sequence[Table[Any]], **context: Any
) -> HttpResponseBase:
    """The template finds each table in `tables`, by its name with `_` for `-`."""
    named = {table.name: table for table in tables}
    if name := filters.choice(request, "csv", named):
        return download(scope.competition.slug, name, named[name].csv())
    context |= {"competition": scope.competition, "stage": scope.stage, "awaits_bots": scope.awaits_bots}
    return render(request, template, context | {"tables": {name.replace("-", "_"): named[name] for name in named}})


def download(slug: str, name: str, lines: Iterable[str]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{slug}-{name}.csv")
    headers = {"Content-Disposition": disposition or "", "Cache-Control": "private, no-cache"}
    return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)
