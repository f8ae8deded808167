"""A competition for a projector: a replay beside the standings or the bracket."""

from dataclasses import dataclass

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis.pages import respond
from dashboard.analysis.standings import StandingsTable
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import competitions, curves, embargo, matches
from orchestrator.reads.bracket import Bracket
from orchestrator.reads.competitions import Scope, StageSummary
from orchestrator.reads.games import liveness
from orchestrator.reads.highlights import highlights
from orchestrator.reads.matches import MatchLine
from orchestrator.reads.progress import progress
from orchestrator.reads.standings import Standings, latest_standings

LEADERS = 32
PLAYLIST = 8
RUNNING = 2
BRACKET_COLUMNS = 3
WHOLE_BRACKET_UP_TO = 8
"""Bots. Of a larger bracket, only the columns near play are shown."""
STACKED_UP_TO = 8
"""Series in a column. With more, the winners' and losers' brackets stand side by side."""
ROWS_ABOVE_CHART = 10
"""Longer standings leave no room for the curves."""


@dataclass(frozen=True)
class Showing:
    """A match on the playlist. See static/js/presenter.js."""

    stage: StageSummary
    match: MatchLine
    reason: str
    awaited: bool
    """A page that has just been opened conceals the results until it has played this."""

    @property
    def holds_results(self) -> bool:
        """When it joins the playlist, the results wait for it."""
        return self.stage.hidden or self.stage.is_bracket


@live
def page(request: Request, slug: str) -> HttpResponseBase:
    scope, before = _stages(request, slug)
    table = latest_standings(scope)
    rows = table.rows[:LEADERS]
    playlist = _playlist(scope, table)
    if before:
        last_round = [showing for showing in _playlist(before, latest_standings(before)) if showing.awaited]
        # A hidden stage is revealed by hand, so the room has seen the one before. Any other appears all at once.
        playlist += [Showing(each.stage, each.match, each.reason, not scope.stage.hidden) for each in last_round]
    charted = not table.bracket and (not playlist or len(rows) <= ROWS_ABOVE_CHART)
    leaders = [row.player for row in rows]
    history = curves.history(scope, among=[bot.handle for bot in leaders]) if charted else None
    game = liveness(scope.game_address)
    # A round that has been revealed early is for the room to see in order, from its replays.
    running = matches.running(scope, RUNNING) if game.shows_frames and not scope.stage.hidden else []
    return respond(
        request,
        "presenter/page.html",
        scope,
        [StandingsTable(scope, table, None).projected(rows)],
        progress=progress(scope),
        more_bots=len(table.rows) - len(rows),
        winner=table.winner,
        guest=table.guest_ahead if table.winner else None,
        bracket=table.bracket and _projected(table.bracket, len(scope.players)),
        playlist=playlist,
        suspense=any(showing.awaited for showing in playlist),
        chart=charts.race_chart(scope, history, leaders) if history else "",
        live=game,
        running=[match for match in running if not match.secret_map],
        release=embargo.next_release(request.viewer, slug),
    )


def _stages(request: Request, slug: str) -> tuple[Scope, Scope | None]:
    """The stage to show, and the hidden one before it, whose last round was revealed in the instant that it began."""
    asked = filters.number(request, "stage")
    # The room sees this screen, so even an organiser gets only what has been released.
    scope = competitions.public_scope(request.viewer, slug, asked)
    earlier = [stage for stage in scope.competition.stages if stage.number < scope.stage.number]
    if asked or not earlier or not earlier[-1].hidden:
        return scope, None
    before = competitions.public_scope(request.viewer, slug, earlier[-1].number)
    return (scope, before) if progress(scope).done else (before, None)


def _playlist(scope: Scope, table: Standings) -> list[Showing]:
    chosen = highlights(scope, table, PLAYLIST)
    return [
        Showing(scope.stage, each.match, each.reason, scope.stage.hidden and each.match.round == chosen[0].match.round)
        for each in chosen
    ]


def _projected(bracket: Bracket, bots: int) -> Bracket:
    if bots <= WHOLE_BRACKET_UP_TO:
        return bracket
    near = bracket.near_play(BRACKET_COLUMNS)
    tallest = max(len(column.ties) for section in near.sections for column in section.columns)
    side_by_side = len(near.sections) > 1 and tallest > STACKED_UP_TO
    return bracket.near_play(BRACKET_COLUMNS - 1) if side_by_side else near
