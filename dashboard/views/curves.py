"""Learning curves, and who learned how fast."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from operator import attrgetter
from typing import Any

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis import columns, paging
from dashboard.analysis.links import Links, Query
from dashboard.analysis.pages import respond, standings_for
from dashboard.analysis.tables import Column, Table
from dashboard.live.pages import live
from dashboard.middleware import Request
from games.plurals import counted
from orchestrator.reads import curves
from orchestrator.reads.aps_curves import ApsHistory, aps_history
from orchestrator.reads.competitions import Player, Scope
from orchestrator.reads.curves import History
from orchestrator.reads.standings import Standing, goes_by_share, has_measures
from orchestrator.stats.curves import LEARNED_SHARE, Form, Learning, beyond_chance, learning, learning_window

FORMS = {"cumulative": "Cumulative", "rolling": "Rolling", "round": "Per round"}
RATING = "rating"
MEASURES = {"score": "Score", "aps": "APS"}


@dataclass(frozen=True)
class Learner:
    rank: int | None
    player: Player
    learning: Learning


@live
def page(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    forms = {RATING: "Rating", **FORMS} if scope.stage.is_ladder else FORMS
    form = filters.choice(request, "form", forms) or next(iter(forms))
    everyone = standings_for(request, scope).rows
    fitting = paging.searched(request, scope, everyone)
    shown = paging.page_of(request, scope, fitting, paging.GROUP)
    players = [row.player for row in shown.rows]
    search = paging.search_box(request, everyone, paging.GROUP)
    answer = partial(respond, request, "analysis/curves.html", scope, forms=forms, form=form, shown=shown)
    if form == RATING:
        rated = curves.rating_history(scope, shown.handles)
        tables: list[Table[Any]] = [_points(rated.rounds, players, rated.ratings)]
        chart = "" if "csv" in request.GET else charts.rating_chart(rated, players)
        return answer(tables, chart=chart, controls=search, games_behind=Links(scope).matches())

    on = filters.game_map(request, scope)
    against = filters.entries(request, scope, "opponent")
    first, last, window = (filters.number(request, name) for name in ("from", "to", "window"))
    # In a large stage, only the bots that are shown are looked at for learning.
    rows = shown.rows if scope.is_large else fitting
    among = [row.player.handle for row in rows]
    history = curves.history(scope, on, against=against, first=first, last=last, among=among)
    measures = MEASURES if has_measures(scope) else {"score": "Score"}
    measure = filters.choice(request, "measure", measures) or "score"
    drawn: History | ApsHistory = history
    handles = list(history.games)
    if measure == "aps":
        drawn = aps_history(scope, on, against=against, first=first, last=last, among=among)
        handles = list(drawn.shares)
    covered = history.rounds[-1] - history.first + 1 if history.rounds else 0
    compared = history.span(window or learning_window(covered, history.cycle))
    judged = _judged(rows, history, compared, opponents=1 if against else _opponents_a_match(scope, rows))
    real = beyond_chance([row.learning for row in judged])
    learners = [row for row, is_real in zip(judged, real, strict=True) if is_real]
    compared_rounds = history.step * min(compared, len(history.rounds) // 2)
    narrowed = {"opponent": request.GET.get("opponent"), "map": on}
    scores = {handle: charts.percentages(drawn.curve(handle, Form(form), window)) for handle in handles}
    tables = [
        _points(drawn.rounds, players, scores),
        _learners(Links(scope), history, learners, narrowed, compared_rounds).sorted(request.GET.get("sort") or "gain"),
    ]
    controls = [
        *search,
        filters.bot_picker(request, scope, "opponent", "Against", "Everyone"),
        filters.map_picker(request, scope),
        filters.box(request, "from", "From round", 1),
        filters.box(request, "to", "to"),
        filters.box(request, "window", "Window", history.cycle),
    ]
    if goes_by_share(scope):
        controls.insert(0, filters.picker(request, "measure", "Measure", "Score", [("aps", "APS")]))
    return answer(
        tables,
        controls=controls,
        chart=charts.chart_of(drawn.rounds, players, scores, measures[measure]),
        measure=measures[measure],
        step=drawn.step,
        window=drawn.span(window) * drawn.step,
        adjustments=_adjustments(drawn, first, last, window if form == Form.ROLLING else None),
        no_learner=_no_learner(compared_rounds) if judged else "This needs results from two rounds.",
        most_points=curves.MAX_POINTS,
        against=against[0] if against else None,
        on=on,
        games_behind=Links(scope).matches(**narrowed, **{"from": drawn.first}),
    )


def _opponents_a_match(scope: Scope, rows: Sequence[Standing]) -> int:
    games = sum(row.totals.games for row in rows)
    if scope.stage.has_sides and games:
        return ceil(sum(row.totals.pairs for row in rows) / games)
    return max(scope.stage.seats - 1, 1)


def _judged(rows: Sequence[Standing], history: History, window: int, opponents: int) -> list[Learner]:
    return [
        Learner(row.rank, row.player, learned)
        for row in rows
        if (handle := row.player.handle) in history.games
        and (learned := learning(history.points[handle], history.games[handle], window, opponents))
    ]


def _adjustments(drawn: History | ApsHistory, first: int | None, last: int | None, window: int | None) -> list[str]:
    """Where the chart is not quite what was asked for."""
    if not drawn.rounds:
        return []
    said = []
    shown = f"This shows rounds {drawn.first:,} to {drawn.rounds[-1]:,}"
    if drawn.first > (first or 1):
        said.append(f"{shown}: APS is worked out game by game, so choose earlier rounds to see them.")
    elif drawn.first < (first or 1) or drawn.rounds[-1] > (last or drawn.rounds[-1]):
        said.append(f"{shown}: a range of over {curves.MAX_POINTS} rounds is widened to whole blocks.")
    if window and window % drawn.step:
        said.append(f"The window is rounded up from {window:,} to {drawn.span(window) * drawn.step:,} rounds.")
    return said


def _no_learner(window: int) -> str:
    rounds = counted(window, "round")
    return f"From the first {rounds} to the last {rounds}, no bot gained more than chance would explain."


def _points(
    rounds: Sequence[int], players: Sequence[Player], lines: Mapping[str, Sequence[float | None]]
) -> Table[int]:
    """The chart's figures, for download."""
    shown: list[Column[int]] = [Column("Round", rounds.__getitem__)]
    shown += [Column(player.name, lines[player.handle].__getitem__) for player in players if player.handle in lines]
    return Table("curves", "Curves", shown, range(len(rounds)))


def _learners(
    links: Links, history: History, rows: Sequence[Learner], narrowed: Mapping[str, Query], window: int
) -> Table[Learner]:
    def matches(first: Callable[[Learning], int], last: Callable[[Learning], int]) -> Callable[[Learner], str]:
        def link(row: Learner) -> str:
            start = history.first + history.step * first(row.learning)
            rounds = {"from": start, "to": history.rounds[last(row.learning)]}
            return links.matches(bot=row.player.handle, **narrowed, **rounds)

        return link

    def settled(row: Learner) -> int | None:
        return None if row.learning.settled_at is None else history.rounds[row.learning.settled_at]

    def start(_: Learning) -> int:
        return 0

    def end(_: Learning) -> int:
        return -1

    meaning = f"The round by which it had made {LEARNED_SHARE:.0%} of its gain"
    shown: list[Column[Learner]] = [
        columns.rank(attrgetter("rank")),
        columns.bot(links, attrgetter("player")),
        columns.percentage("At first", attrgetter("learning.early"), matches(start, attrgetter("early_ends"))),
        columns.percentage("Lately", attrgetter("learning.late"), matches(attrgetter("late_starts"), end)),
        Column("Gain", lambda row: 100 * row.learning.gain, "{:+.1f}", matches(start, end), classes="num strong"),
        Column("Beyond chance", lambda _: "improved", None),
        Column(
            "Learned by round",
            settled,
            "{}",
            matches(start, attrgetter("settled_at")),
            columns.abbreviation("Learned by round", meaning),
        ),
    ]
    note = (
        f"Each bot’s score in the first {counted(window, 'round')} and in the last. Only gains beyond chance are "
        "listed, allowing for the number of bots: about one listing in twenty is luck. Scores are relative, so a "
        "bot also gains when its opponents get worse."
    )
    return Table(
        "learning",
        "Who learned, and how fast",
        shown,
        rows,
        note,
        identify=lambda row: (row.player.handle, row.player.hue),
    )
