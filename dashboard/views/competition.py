"""A competition's front page."""

from django.http import HttpResponse
from django.shortcuts import render

from dashboard import charts, filters
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import competitions, curves, matches
from orchestrator.reads.standings import standings
from orchestrator.stats.curves import Form


@live
def overview(request: Request, slug: str) -> HttpResponse:
    scope = filters.scope(request, slug)
    table, history = standings(scope), curves.history(scope)
    context = {
        "competition": scope.competition,
        "stage": scope.stage,
        "progress": competitions.progress(scope),
        "table": table,
        "rows": table.rows,
        "winner": table.winner,
        "history": history,
        "chart": charts.score_chart(history, [row.player for row in table.rows], Form.CUMULATIVE),
        "running": matches.running(scope, 4),
        "recent": matches.recent(scope, 4 if scope.stage.is_melee else 8),
    }
    return render(request, "competition/overview.html", context)
