"""A competition's front page."""

from dataclasses import replace

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis import paging
from dashboard.analysis.links import Links
from dashboard.analysis.pages import is_being_fitted, respond, standings_for
from dashboard.analysis.standings import StandingsTable
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import curves, groups, matches
from orchestrator.reads.extensions import own_deadlines
from orchestrator.reads.games import liveness
from orchestrator.reads.progress import progress

LEADERS = 30
BRACKET_COLUMNS = 4


@live
def overview(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    table = standings_for(request, scope)
    leaders = table.rows[:LEADERS]
    history = curves.history(scope, among=[row.player.handle for row in leaders])
    links = Links(scope)
    curves_are_paged = paging.is_paged(table.rows, paging.GROUP)
    rows = list(table.rows) if "csv" in request.GET else leaders
    game = liveness(scope.game_address)
    may_play = scope.stage.state != "finished" and not scope.competition.imported
    own = groups.own_handle(scope, table.rows)
    is_own_shown = any(row.player.handle == own for row in leaders)
    short = StandingsTable(scope, table, history, curves_are_paged=curves_are_paged).short(rows)
    return respond(
        request,
        "competition/overview.html",
        scope,
        [replace(short, marked=own)],
        own=own,
        own_row="#mine" if is_own_shown else f"{links.to('standings', around=own)}#mine",
        deadlines=own_deadlines(request.viewer, slug) if request.viewer.user_id else [],
        progress=progress(scope),
        bots=len(table.rows),
        is_being_fitted=is_being_fitted(scope, table),
        winner=table.winner,
        guest=table.guest_ahead,
        chart=charts.race_chart(scope, history, [row.player for row in leaders]),
        games_behind=links.matches(),
        bracket=table.bracket and table.bracket.near_play(BRACKET_COLUMNS),
        liveness=game if game.shows_frames and may_play else None,
        running=matches.running(scope, 4),
        recent=matches.recent(scope, 4 if scope.stage.seats > 2 else 8),
        more={route: links.to(route) for route in ("standings", "curves", "matches")},
    )
