"""The full standings and the crosstable."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.http import HttpResponseBase

from dashboard import filters
from dashboard.analysis import columns, grids
from dashboard.analysis.links import Links
from dashboard.analysis.pages import respond
from dashboard.analysis.standings import ABOUT, StandingsTable, about
from dashboard.analysis.tables import Column, Table
from dashboard.filters import Control
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import breakdowns, curves, students
from orchestrator.reads.competitions import MapName, Scope
from orchestrator.reads.standings import Pairing, Standing, goes_by_share, standings

UPSETS = 15


@live
def full(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    on = filters.game_map(request, scope)
    table = standings(scope, on)
    rows, controls = _narrowed(request, scope, table.rows)
    drawn = StandingsTable(scope, table, curves.history(scope, on), on).full(rows)
    tables: list[Table[Any]] = [drawn.sorted(request.GET.get("sort", ""))]
    if scope.stage.is_free_for_all:
        tables.append(grids.places(scope, rows, breakdowns.places(scope, on), on))
    controls = [filters.map_picker(request, scope), *controls]
    return respond(request, "analysis/standings.html", scope, tables, controls=controls, by_share=goes_by_share(scope))


@live
def crosstable(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    on = filters.game_map(request, scope)
    table = standings(scope, on)
    rows, controls = _narrowed(request, scope, table.rows)
    pairings = table.pairings(rows)
    upsets = [pairing for pairing in pairings if pairing.is_upset]
    upsets.sort(key=lambda upset: (upset.opponent.rank or 0) - (upset.bot.rank or 0))
    shown = upsets if "csv" in request.GET else upsets[:UPSETS]
    tables: list[Table[Any]] = [
        grids.crosstable(scope, table, rows, on),
        _pairings(scope, "upsets", "Biggest upsets", shown, on),
        _pairings(scope, "pairings", "Every pairing", pairings, on),
    ]
    controls = [filters.map_picker(request, scope), *controls]
    return respond(request, "analysis/crosstable.html", scope, tables, controls=controls, upsets=len(upsets))


def _narrowed(request: Request, scope: Scope, rows: Sequence[Standing]) -> tuple[list[Standing], list[Control]]:
    """Filtering leaves the ranks as they are among all bots."""
    kept = list(rows)
    controls = []
    for name in ABOUT:
        values = {getattr(row.player, name): about(row.player, name) for row in rows}
        if wanted := request.GET.get(name):
            kept = [row for row in kept if getattr(row.player, name) == wanted]
        if wanted or len(values) > 1:
            options = [(value, values[value]) for value in sorted(values, key=str.casefold) if value]
            controls.append(filters.picker(request, name, name.capitalize(), "All", options))
    if wanted := request.GET.get("section"):
        kept = students.in_section(scope, kept, wanted)
    if sections := students.sections(scope):
        controls.append(filters.picker(request, "section", "Section", "All", ((one, one) for one in sorted(sections))))
    return kept, controls


def _pairings(scope: Scope, name: str, title: str, rows: Sequence[Pairing], on: MapName | None) -> Table[Pairing]:
    links = Links(scope)

    def matches(row: Pairing, **more: str) -> str:
        return links.matches(bot=row.bot.player, opponent=row.opponent.player, map=on, **more)

    shown: list[Column[Pairing]] = [
        columns.rank(attrgetter("bot.rank")),
        columns.bot(links, attrgetter("bot.player")),
        Column(
            "Opponent’s rank",
            attrgetter("opponent.rank"),
            heading=columns.abbreviation("#", "Opponent’s rank"),
            classes="rank",
        ),
        columns.bot(links, attrgetter("opponent.player"), "Opponent", "text"),
        *columns.score(attrgetter("record"), lambda row: links.pairing(row.bot.player, row.opponent.player, on)),
        *columns.results(attrgetter("record"), matches),
    ]
    return Table(name, title, shown, rows)
