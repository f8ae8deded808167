"""A stage's maps, together and one by one."""

from collections import Counter
from dataclasses import replace
from math import ceil
from operator import attrgetter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase

from dashboard import filters
from dashboard.analysis import columns, grids, paging, solo
from dashboard.analysis.links import Links
from dashboard.analysis.pages import respond, standings_for
from dashboard.analysis.pictures import bar
from dashboard.analysis.standings import StandingsTable
from dashboard.analysis.tables import MAPS_A_PAGE, Column, Table
from dashboard.downloads import attachment
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.errors import NotFound
from orchestrator.reads import breakdowns, groups
from orchestrator.reads.breakdowns import MapDetail, MapResult
from orchestrator.reads.downloads import Download
from orchestrator.reads.standings import Totals, goes_by_share, mean_scores

LENGTH_BANDS = 8


@live
def overview(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    links = Links(scope)

    def matches(row: MapResult, **more: str | int) -> str:
        return links.matches(map=row.map, **more)

    first = scope.seat_names[0] if scope.seat_names else "First seat"
    shown: list[Column[MapResult]] = [
        columns.game_map(links, attrgetter("map")),
        columns.games(attrgetter("first_seat"), matches),
        columns.percentage(f"{first}’s score", attrgetter("first_seat.score"), lambda row: matches(row, seat=1)),
        Column("Draws", attrgetter("draws"), link=lambda row: matches(row, result="draw")),
        Column("Faults", attrgetter("faults"), link=lambda row: matches(row, fault="any")),
        columns.length(scope.competition.game, attrgetter("first_seat"), matches),
    ]
    if scope.competition.imported:
        del shown[2]  # Results files do not say who sat where.
    note = "Faults counts each bot’s, so a game in which two bots faulted adds two."
    rows = standings_for(request, scope).rows
    bots = paging.page_of(request, scope, paging.searched(request, scope, rows), paging.ROWS, "group")
    entries = groups.entries_of(bots.rows)
    means = mean_scores(scope).by_map if scope.stage.is_solo else {}
    if scope.stage.is_solo:
        shown = solo.map_columns(scope, rows, means)
        note = ""
    aps = breakdowns.aps_by_map(scope, among=entries) if goes_by_share(scope) else {}
    table = Table("maps", "Maps", shown, breakdowns.maps(scope), note).sorted(request.GET.get("sort", ""))
    page = Paginator(list(table.rows), MAPS_A_PAGE).get_page(filters.number(request, "page"))
    maps = scope.maps
    if page.has_other_pages() and "csv" not in request.GET:
        table = replace(table, rows=list(page))
        maps = [row.map for row in page]
    if scope.stage.is_solo:
        by_map = grids.scores_by_map(scope, bots.rows, means, maps)
    else:
        by_map = grids.by_map(scope, bots.rows, breakdowns.by_entry_and_map(scope, among=entries), aps, maps)
    tables: list[Table[Any]] = [replace(by_map, marked=bots.around), table]
    controls = paging.search_box(request, rows, paging.ROWS)
    return respond(request, "analysis/maps.html", scope, tables, page=page, shown=bots, controls=controls)


@live
def page(request: Request, slug: str, map_id: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    result = next((result for result in breakdowns.maps(scope) if result.map.id == map_id), None)
    if result is None:
        raise NotFound
    on = result.map
    links = Links(scope)
    detail = breakdowns.map_detail(scope, on)
    if "download" in request.GET and detail.text:
        return attachment(Download(f"{on.name}.txt", detail.text.encode()))
    table = standings_for(request, scope, on)
    shown = paging.page_of(request, scope, paging.searched(request, scope, table.rows), paging.ROWS)
    tables: list[Table[Any]] = [
        _seats(links, result, scope.seat_names),
        _lengths(scope.competition.game, detail, links),
        replace(StandingsTable(scope, table, None, on).short(shown.rows), marked=shown.around),
    ]
    more = {route: links.to(route, map=on) for route in ("crosstable", "curves", "matches")}
    more |= {"draws": links.matches(map=on, result="draw"), "faults": links.matches(map=on, fault="any")}
    favoured = [seat for seat, totals in enumerate(result.seats, 1) if totals.interval and totals.interval[0] > 0.5]
    names = [scope.seat_names[seat - 1] if scope.seat_names else f"Seat {seat}" for seat in favoured]
    return respond(
        request,
        "analysis/map.html",
        scope,
        tables,
        result=result,
        detail=detail,
        more=more,
        shown=shown,
        controls=paging.search_box(request, table.rows, paging.ROWS),
        favoured=names,
        is_secret=scope.has_secret_maps,
    )


def _seats(links: Links, result: MapResult, names: list[str]) -> Table[tuple[int, Totals]]:
    def matches(row: tuple[int, Totals], **more: str) -> str:
        return links.matches(map=result.map, seat=row[0], **more)

    def totals(row: tuple[int, Totals]) -> Totals:
        return row[1]

    shown: list[Column[tuple[int, Totals]]] = [
        Column("Seat", lambda row: names[row[0] - 1] if names else row[0], "{}", classes="name"),
        *columns.score(totals, matches),
        *columns.results(totals, matches),
    ]
    return Table("seats", "Seat advantage", shown, list(enumerate(result.seats, 1)))


def _lengths(game: str, detail: MapDetail, links: Links) -> Table[int]:
    lengths = detail.lengths
    width = max(ceil(max(lengths, default=0) / LENGTH_BANDS), 1)
    unit = 60 * columns.FRAMES_A_SECOND.get(game, 0) or 10 ** (len(str(width)) - 1) / 2
    width = ceil(ceil(width / unit) * unit)
    bands = Counter(max(length - 1, 0) // width for length in lengths)

    def ends(band: int) -> tuple[int, int]:
        return band * width + 1, (band + 1) * width

    def label(band: int) -> str:
        return " to ".join(columns.clock_time(end, game) or f"{end:,}" for end in ends(band))

    def games(band: int) -> str:
        shortest, longest = ends(band)
        return links.matches(map=detail.map, min_turns=shortest, max_turns=longest, since=detail.since)

    shown: list[Column[int]] = [
        Column("Length", label, "{}", classes="name"),
        Column(
            "Share",
            None,
            lambda band: bar(bands[band] / max(bands.values()), f"{bands[band] / len(lengths):.0%}"),
            classes="bar",
        ),
        Column("Games", bands.__getitem__, link=games, heading="Matches"),
    ]
    rows = range(min(bands), max(bands) + 1) if bands else ()
    note = f"Of the latest {len(lengths)} matches on this map."
    return Table("lengths", "Match length", shown, rows, note, "compact")
