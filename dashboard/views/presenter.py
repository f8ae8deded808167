"""A competition for a projector: a replay beside the standings or the bracket."""

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis.pages import respond
from dashboard.analysis.standings import StandingsTable
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import competitions, curves, embargo
from orchestrator.reads.games import has_viewer
from orchestrator.reads.highlights import highlights
from orchestrator.reads.progress import progress
from orchestrator.reads.standings import standings

LEADERS = 20
PLAYLIST = 8
BRACKET_COLUMNS = 3
ROWS_ABOVE_CHART = 10
"""Longer standings leave no room for the curves."""


@live
def page(request: Request, slug: str) -> HttpResponseBase:
    # The room sees this screen, so even an organiser gets only what has been released.
    scope = competitions.public_scope(request.viewer, slug, filters.number(request, "stage"))
    table = standings(scope)
    rows = table.rows[:LEADERS]
    playlist = highlights(scope, table, PLAYLIST)
    charted = not table.bracket and (not playlist or len(rows) <= ROWS_ABOVE_CHART)
    rounds = [item.match.round for item in playlist]
    return respond(
        request,
        "presenter/page.html",
        scope,
        [StandingsTable(scope, table, None).projected(rows)],
        progress=progress(scope),
        more_bots=len(table.rows) - len(rows),
        winner=table.winner,
        bracket=table.bracket and table.bracket.near_play(BRACKET_COLUMNS),
        playlist=playlist,
        # When a revealed round is a single game, the room should see it played before it sees the score.
        suspense=scope.stage.hidden and bool(rounds) and rounds.count(rounds[0]) == 1,
        chart=charts.race_chart(scope, curves.history(scope), [row.player for row in rows]) if charted else "",
        has_viewer=has_viewer(scope.competition.game),
        release=embargo.next_release(request.viewer, slug),
    )
