"""The full standings and the crosstable."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from operator import attrgetter
from typing import Any

from django.http import HttpResponseBase

from dashboard import filters
from dashboard.analysis import columns, grids, paging
from dashboard.analysis.links import Links
from dashboard.analysis.pages import download, is_being_fitted, respond, standings_for
from dashboard.analysis.standings import StandingsTable
from dashboard.analysis.tables import Column, Table
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.reads import breakdowns, curves, groups
from orchestrator.reads.competitions import MapName, Scope
from orchestrator.reads.standings import Pairing, goes_by_share

UPSETS = 15


@live
def full(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    on = filters.game_map(request, scope)
    table = standings_for(request, scope, on)
    rows, controls = paging.narrowed(request, scope, table.rows, paging.ROWS)
    sort = request.GET.get("sort", "")
    shown = paging.page_of(request, scope, StandingsTable(scope, table, None, on).in_order(rows, sort), paging.ROWS)
    is_download = "csv" in request.GET
    history = None if is_download else curves.history(scope, on, among=shown.handles)
    drawn = StandingsTable(scope, table, history, on, paging.is_paged(table.rows, paging.GROUP)).full(shown.rows)
    tables: list[Table[Any]] = [replace(drawn.sorted(sort), marked=shown.around)]
    if scope.stage.is_free_for_all:
        places = breakdowns.places(scope, on, None if is_download else groups.entries_of(shown.rows))
        tables.append(grids.places(scope, sorted(shown.rows, key=lambda row: row.rank or inf), places, on))
    return respond(
        request,
        "analysis/standings.html",
        scope,
        tables,
        controls=[filters.map_picker(request, scope), *controls],
        by_share=goes_by_share(scope),
        shown=shown,
        is_being_fitted=is_being_fitted(scope, table),
    )


@live
def crosstable(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    on = filters.game_map(request, scope)
    table = standings_for(request, scope, on)
    rows, controls = paging.narrowed(request, scope, table.rows, paging.GROUP)
    shown = paging.page_of(request, scope, rows, paging.ROWS if table.references else paging.GROUP)
    pairings = groups.each_pairing(scope, table, shown.rows, on)
    match filters.choice(request, "csv", ["crosstable", "upsets", "pairings"]):
        case "crosstable":
            return download(slug, "crosstable", grids.crosstable_csv(scope, table, shown.rows, pairings))
        case "pairings":
            return download(slug, "pairings", _pairings(scope, "pairings", "Every pairing", [], on).csv(pairings))
        case "upsets":
            return download(slug, "upsets", _pairings(scope, "upsets", "Biggest upsets", _upsets(pairings), on).csv())
    met = list(pairings)
    upsets = _upsets(met)
    tables: list[Table[Any]] = [
        replace(grids.crosstable(scope, table, shown.rows, met, on), marked=shown.around),
        _pairings(scope, "upsets", "Biggest upsets", upsets[:UPSETS], on),
    ]
    return respond(
        request,
        "analysis/crosstable.html",
        scope,
        tables,
        controls=[filters.map_picker(request, scope), *controls],
        upsets=len(upsets),
        shown=shown,
        is_being_fitted=is_being_fitted(scope, table),
    )


def _upsets(pairings: Iterable[Pairing]) -> list[Pairing]:
    upsets = [pairing for pairing in pairings if pairing.is_upset]
    return sorted(upsets, key=lambda upset: (upset.opponent.rank or 0) - (upset.bot.rank or 0))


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
