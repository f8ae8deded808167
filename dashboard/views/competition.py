"""A competition's front page."""

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis.links import Links
from dashboard.analysis.pages import respond
from dashboard.analysis.standings import StandingsTable
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import competitions, curves, matches
from orchestrator.reads.standings import standings
from orchestrator.stats.curves import Form

LEADERS = 30


@live
def overview(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    table, history, links = standings(scope), curves.history(scope), Links(scope)
    rows = table.rows if "csv" in request.GET else table.rows[:LEADERS]
    players = [row.player for row in rows]
    if scope.stage.is_ladder:
        chart = charts.rating_chart(curves.rating_history(scope), players)
    else:
        chart = charts.score_chart(history, players, Form.CUMULATIVE)
    return respond(
        request,
        "competition/overview.html",
        scope,
        [StandingsTable(scope, table, history).short(rows)],
        progress=competitions.progress(scope),
        bots=len(table.rows),
        winner=table.winner,
        chart=chart,
        games_behind=links.matches(),
        bracket=table.bracket,
        running=matches.running(scope, 4),
        recent=matches.recent(scope, 4 if scope.stage.is_melee else 8),
        more={route: links.to(route) for route in ("standings", "curves", "matches")},
    )
