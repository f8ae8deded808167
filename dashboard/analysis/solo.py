"""The tables of a solo stage, where there are scores but no opponents, wins or ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter
from statistics import fmean

from dashboard.analysis import columns
from dashboard.analysis.links import Links
from dashboard.analysis.tables import MAPS_A_PAGE, Column, Table
from orchestrator.reads.breakdowns import MapResult, VersionResult
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.standings import Standing, Totals

ByMap = Mapping[tuple[int, int], float]
"""(entry, map's key) -> its mean score there."""


def map_columns(scope: Scope, rows: Sequence[Standing], means: ByMap) -> list[Column[MapResult]]:
    links = Links(scope)

    def matches(row: MapResult, **more: str) -> str:
        return links.matches(map=row.map, **more)

    def mean(row: MapResult) -> float | None:
        return fmean(scores) if (scores := _scores_on(row.map, rows, means)) else None

    return [
        columns.game_map(links, attrgetter("map")),
        columns.points("Best score", lambda row: max(_scores_on(row.map, rows, means), default=None)),
        columns.points("Mean score", mean),
        columns.games(attrgetter("first_seat"), matches),
        columns.faults(attrgetter("first_seat"), matches),
    ]


def maps_of(
    scope: Scope, bot: Player, rows: Sequence[Standing], means: ByMap, totals: Mapping[tuple[int, ...], Totals]
) -> Table[tuple[MapName, Totals]]:
    links = Links(scope)

    def games(row: tuple[MapName, Totals], **more: str) -> str:
        return links.matches(bot=bot, map=row[0], **more)

    played = [(each, totals[bot.entry_id, each.key]) for each in scope.maps if (bot.entry_id, each.key) in totals]
    shown: list[Column[tuple[MapName, Totals]]] = [
        columns.game_map(links, itemgetter(0)),
        columns.points("Mean score", lambda row: means.get((bot.entry_id, row[0].key)), games, "num strong"),
        columns.points("Best of any bot", lambda row: max(_scores_on(row[0], rows, means), default=None)),
        columns.games(itemgetter(1), games, "num wide-only"),
        columns.faults(itemgetter(1), games),
    ]
    return Table("maps", "Maps", shown, played, most_shown=MAPS_A_PAGE)


def versions_of(
    scope: Scope, bot: Player, results: Sequence[VersionResult], means: Mapping[int, float]
) -> Table[VersionResult]:
    links = Links(scope)

    def games(row: VersionResult, **more: str) -> str:
        return links.matches(bot=replace(bot, version=row.version).key, **more)

    def own_page(row: VersionResult) -> str:
        return links.to("entrant", replace(bot, version=row.version).key)

    shown: list[Column[VersionResult]] = [
        Column("Version", attrgetter("version"), "v{}", own_page, classes="name"),
        columns.points("Mean score", lambda row: means.get(row.entry_id), games, "num strong"),
        columns.games(attrgetter("totals"), games),
        columns.faults(attrgetter("totals"), games),
    ]
    return Table("versions", "Version by version", shown, [row for row in results if row.stage == scope.stage])


def _scores_on(game_map: MapName, rows: Sequence[Standing], means: ByMap) -> list[float]:
    """Of the bots that are ranked."""
    return [means[key] for row in rows if row.rank and (key := (row.player.entry_id, game_map.key)) in means]
