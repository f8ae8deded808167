"""A competition for a projector: a replay beside the standings or the bracket."""

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis.pages import respond
from dashboard.analysis.standings import StandingsTable
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import competitions, curves, embargo, viewers
from orchestrator.reads.highlights import highlights
from orchestrator.reads.standings import standings
from orchestrator.stats.curves import Form

LEADERS = 20
PLAYLIST = 8


@live
def page(request: Request, slug: str) -> HttpResponseBase:
    # The room sees this screen, so even an organiser gets only what has been released.
    scope = competitions.public_scope(request.viewer, slug, filters.number(request, "stage"))
    table = standings(scope)
    rows, playlist = table.rows[:LEADERS], highlights(scope, table, PLAYLIST)
    return respond(
        request,
        "presenter/page.html",
        scope,
        [StandingsTable(scope, table, None).projected(rows)],
        progress=competitions.progress(scope),
        more_bots=len(table.rows) - len(rows),
        winner=table.winner,
        bracket=table.bracket,
        playlist=playlist,
        chart=""
        if playlist
        else charts.score_chart(curves.history(scope), [row.player for row in rows], Form.CUMULATIVE),
        has_viewer=viewers.has_viewer(scope.competition.game),
        release=embargo.next_release(request.viewer, slug),
    )
