"""Learning curves, and who learned how fast."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.http import HttpResponseBase

from dashboard import charts, filters
from dashboard.analysis import columns
from dashboard.analysis.links import Links, Query
from dashboard.analysis.pages import respond
from dashboard.analysis.tables import Column, Table
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import curves
from orchestrator.reads.competitions import Player
from orchestrator.reads.curves import History
from orchestrator.reads.standings import standings
from orchestrator.stats.curves import LEARNED_SHARE, Form, Learning, learning

FORMS = {"cumulative": "Cumulative", "rolling": "Rolling", "round": "Per round"}
RATING = "rating"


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
    rows = standings(scope).rows
    players = [row.player for row in rows]
    if form == RATING:
        rated = curves.rating_history(scope)
        tables: list[Table[Any]] = [_points(rated.rounds, players, rated.ratings)]
        chart = charts.rating_chart(rated, players)
        return respond(
            request,
            "analysis/curves.html",
            scope,
            tables,
            forms=forms,
            form=form,
            chart=chart,
            games_behind=Links(scope).matches(),
        )

    on = filters.game_map(request, scope)
    against = filters.entries(request, scope, "opponent")
    first, last, window = (filters.number(request, name) for name in ("from", "to", "window"))
    history = curves.history(scope, on, against=against, first=first, last=last)
    learners = [
        Learner(row.rank, row.player, learned)
        for row in rows
        if (handle := row.player.handle) in history.games
        and (learned := learning(history.points[handle], history.games[handle], history.span(window)))
    ]
    narrowed = {"opponent": request.GET.get("opponent"), "map": on}
    scores = {handle: charts.percentages(history.curve(handle, Form(form), window)) for handle in history.games}
    tables = [
        _points(history.rounds, players, scores),
        _learners(Links(scope), history, learners, narrowed).sorted(request.GET.get("sort") or "gain"),
    ]
    controls = [
        filters.bot_picker(request, scope, "opponent", "Against", "Everyone"),
        filters.map_picker(request, scope),
        filters.box(request, "from", "From round", 1),
        filters.box(request, "to", "to"),
        filters.box(request, "window", "Window", history.cycle),
    ]
    return respond(
        request,
        "analysis/curves.html",
        scope,
        tables,
        forms=forms,
        form=form,
        controls=controls,
        chart=charts.chart_of(history.rounds, players, scores, "Score"),
        step=history.step,
        window=history.span(window) * history.step,
        most_points=curves.MAX_POINTS,
        against=against[0] if against else None,
        on=on,
        games_behind=Links(scope).matches(**narrowed, **{"from": history.first}),
    )


def _points(
    rounds: Sequence[int], players: Sequence[Player], lines: Mapping[str, Sequence[float | None]]
) -> Table[int]:
    """The chart's figures, for download."""
    shown: list[Column[int]] = [Column("Round", rounds.__getitem__)]
    shown += [Column(player.name, lines[player.handle].__getitem__) for player in players if player.handle in lines]
    return Table("curves", "Curves", shown, range(len(rounds)))


def _learners(links: Links, history: History, rows: Sequence[Learner], narrowed: Mapping[str, Query]) -> Table[Learner]:
    def matches(first: Callable[[Learning], int], last: Callable[[Learning], int]) -> Callable[[Learner], str]:
        def link(row: Learner) -> str:
            start = history.first + history.step * first(row.learning)
            rounds = {"from": start, "to": history.rounds[last(row.learning)]}
            return links.matches(bot=row.player.handle, **narrowed, **rounds)

        return link

    def settled(row: Learner) -> int | None:
        return None if row.learning.settled_at is None else history.rounds[row.learning.settled_at]

    def verdict(row: Learner) -> str:
        if not row.learning.is_clear:
            return ""
        return "improved" if row.learning.gain > 0 else "declined"

    def badge(row: Learner) -> str:
        tone = "good" if row.learning.gain > 0 else "bad"
        return f'<span class="badge {tone}">{verdict(row)}</span>' if verdict(row) else ""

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
        Column("Beyond chance", verdict, badge, classes="text"),
        Column(
            "Learned by round",
            settled,
            "{}",
            matches(start, attrgetter("settled_at")),
            columns.abbreviation("Learned by round", meaning),
        ),
    ]
    note = (
        "Each bot’s score in its first window of rounds and in its last. Scores are relative, so a bot that stays the "
        "same declines while others learn. One bot in twenty passes the test of chance by luck."
    )
    return Table(
        "learning",
        "Who learned, and how fast",
        shown,
        rows,
        note,
        identify=lambda row: (row.player.handle, row.player.hue),
    )
