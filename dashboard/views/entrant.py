"""How one bot has done in a stage, and how it has done against one opponent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse

from dashboard import charts, filters
from dashboard.analysis import columns, grids, solo
from dashboard.analysis.links import Links
from dashboard.analysis.pages import respond, standings_for
from dashboard.analysis.paging import ROWS
from dashboard.analysis.pictures import bar
from dashboard.analysis.tables import MAPS_A_PAGE, Column, Table
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.errors import NotFound
from orchestrator.reads import breakdowns, curves, groups, matches
from orchestrator.reads.breakdowns import Opponent, VersionResult
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.matches import FAULTS, Selection
from orchestrator.reads.standings import Totals, goes_by_share, has_measures, mean_scores
from orchestrator.stats.melee import neighbours_a_side
from orchestrator.stats.scores import total

GRID_GAMES = 150
OPPONENTS_SHOWN = 100


@live
def page(request: Request, slug: str, handle: str) -> HttpResponseBase:
    scope = filters.scope_with(request, slug, handle)
    bot = scope.player(handle)
    links = Links(scope)
    table = standings_for(request, scope)
    by_map = breakdowns.by_entry_and_map(scope, bot)
    totals = sum(by_map.values(), Totals())
    aps = breakdowns.aps_by_map(scope, bot) if goes_by_share(scope) else {}
    ranked = len(groups.ranked(table.rows))
    opponents = _opponents(scope, bot, breakdowns.opponents(scope, table, bot), neighbours_a_side(ranked))
    maps = _maps(scope, bot, by_map, aps)
    versions = breakdowns.versions(scope, bot)
    tables: list[Table[Any]] = [opponents, maps, _versions(scope, bot, versions)]
    mean_score = None
    if scope.stage.is_solo:
        means = mean_scores(scope)
        mean_score = means.overall.get(bot.entry_id)
        tables = [
            solo.maps_of(scope, bot, table.rows, means.by_map, by_map),
            solo.versions_of(scope, bot, versions, means.overall),
        ]
    if scope.stage.is_free_for_all:
        places = breakdowns.places(scope, among=[bot.entry_id]).get(bot.entry_id, Counter())
        tables.append(_places(links, bot, places, grids.seats_filled(scope), goes_by_share(scope)))
        tables.append(grids.places_over_time(scope, bot, breakdowns.places_over_time(scope, bot)))
    if scope.stage.is_ladder:
        chart = charts.rating_chart(curves.rating_history(scope, [bot.handle]), [bot])
    else:
        chart = charts.forms_chart(curves.history(scope, of=[bot]), bot)
    learns = scope.stage.learning and not scope.competition.imported
    return respond(
        request,
        "analysis/entrant.html",
        scope,
        tables,
        bot=bot,
        standing=groups.row_of(scope, table.rows, bot),
        among_others=links.to("standings", around=bot.handle) if len(table.rows) > ROWS else "",
        bots=len(table.rows),
        rating=None if bot.disqualified else table.ratings.get(bot.entry_id),
        totals=totals,
        mean_score=mean_score,
        by_share=goes_by_share(scope),
        faults=[(kind, getattr(totals, column), links.matches(bot=bot, fault=kind)) for kind, column in FAULTS.items()],
        more={name or "all": links.matches(bot=bot, result=name) for name in ("", *matches.RESULTS)},
        chart=chart,
        extremes=[] if scope.stage.is_solo else _extremes(links, bot, opponents.rows, maps.rows),
        recent=matches.page(scope, Selection(bot=[bot]), 5).matches,
        learning_files=learns and breakdowns.keeps(scope, bot),
    )


@live
def pairing(request: Request, slug: str, handle: str, other: str) -> HttpResponseBase:
    scope = filters.scope_with(request, slug, handle)
    bot = scope.entries(handle)
    opponent = scope.entries(other)
    on = filters.game_map(request, scope)
    if bot[0].handle == opponent[0].handle:
        raise NotFound
    links = Links(scope)

    def games(row: tuple[MapName, ...], **more: str) -> str:
        return links.matches(bot=handle, opponent=other, map=row[0], **more)

    by_map = [row for row in breakdowns.pair_by_map(scope, bot, opponent) if on in (None, row[0])]
    shown: list[Column[Any]] = [
        columns.game_map(links, itemgetter(0)),
        *columns.score(itemgetter(1), games),
        *columns.results(itemgetter(1), games),
    ]
    if has_measures(scope):
        drawn = "{:.1f}%" if goes_by_share(scope) else None
        shown.append(Column("Share of the score %", itemgetter(2), drawn, games, "Share"))
    found = matches.page(scope, Selection(bot, opponent, on), GRID_GAMES, request.GET.get("before", ""))
    sides = ({player.entry_id for player in side} for side in (bot, opponent))
    maps = Table("maps", "By map", shown, by_map, most_shown=MAPS_A_PAGE)
    tables = [grids.rounds_by_map(scope, found.matches, *sides), maps]
    return respond(
        request,
        "analysis/pairing.html",
        scope,
        tables,
        bot=bot[0],
        opponent=opponent[0],
        record=total(record for _, record, _ in by_map),
        found=found,
        chart=charts.forms_chart(curves.history(scope, on, of=bot, against=opponent), bot[0]),
        controls=[filters.map_picker(request, scope)],
        more={
            "bot": links.bot(bot[0]),
            "opponent": links.bot(opponent[0]),
            "swapped": links.pairing(other, handle, on),
            **{
                name or "all": links.matches(bot=handle, opponent=other, map=on, result=name)
                for name in ("", *matches.RESULTS)
            },
        },
    )


def _extremes(
    links: Links, bot: Player, opponents: Sequence[Opponent], maps: Sequence[tuple[MapName, Totals]]
) -> list[tuple[str, str, float, str]]:
    """A label, a name, the bot's score there and the address of those games."""
    kinds = {
        "opponent": [
            (row.record.score or 0, row.standing.player.name, links.pairing(bot, row.standing.player.handle))
            for row in opponents
        ],
        "map": [(totals.score or 0, each.name, links.matches(bot=bot, map=each)) for each, totals in maps],
    }
    return [
        (f"{label} {kind}", name, score, address)
        for kind, results in kinds.items()
        if len(results) > 1
        for label, (score, name, address) in (("Best", max(results)), ("Worst", min(results)))
    ]


def _opponents(scope: Scope, bot: Player, rows: Sequence[Opponent], neighbours: int) -> Table[Opponent]:
    links = Links(scope)

    def pair(row: Opponent) -> str:
        return links.pairing(bot, row.standing.player.handle)

    def games(row: Opponent, **more: str) -> str:
        return links.matches(bot=bot, opponent=row.standing.player.handle, **more)

    shown: list[Column[Opponent]] = [
        columns.rank(attrgetter("standing.rank")),
        columns.bot(links, attrgetter("standing.player"), "Opponent"),
        *columns.score(attrgetter("record"), pair),
        *columns.results(attrgetter("record"), games),
    ]
    note = "From its worst opponent to its best. A score opens the pair’s matches, round by round."
    heading = columns.abbreviation("PBI", "Problem bot index")
    shares: list[Column[Opponent]] = [
        Column("Problem bot index", attrgetter("problem_index"), "{:+.1f}", pair, heading, "num strong"),
        Column("Share of the score %", attrgetter("share"), "{:.1f}%", pair, "Share"),
    ]
    if has_measures(scope):
        shown[2:2] = shares if goes_by_share(scope) else [replace(column, draw=None) for column in shares]
    if goes_by_share(scope):
        note = (
            "Problem opponents come first. PBI is this bot’s share of the pair’s score, less the mean share that the "
            f"bots next to it in rank, {neighbours} on either side, take from the same opponent."
        )
    return Table(
        "opponents",
        "Opponents",
        shown,
        rows,
        note,
        identify=attrgetter("standing.player.handle", "standing.player.hue"),
        most_shown=OPPONENTS_SHOWN,
    )


def _maps(
    scope: Scope, bot: Player, totals: Mapping[tuple[int, ...], Totals], aps: Mapping[tuple[int, int], float]
) -> Table[tuple[MapName, Totals]]:
    links = Links(scope)

    def games(row: tuple[MapName, Totals], **more: str) -> str:
        return links.matches(bot=bot, map=row[0], **more)

    def record(row: tuple[MapName, Totals]) -> Totals:
        return row[1]

    rows = [(each, totals[bot.entry_id, each.key]) for each in scope.maps if (bot.entry_id, each.key) in totals]
    shown: list[Column[tuple[MapName, Totals]]] = [
        columns.game_map(links, itemgetter(0)),
        *columns.score(record, games),
        *columns.results(record, games),
        columns.faults(record, games, classes="num wide-only"),
        columns.length(scope.competition.game, record, games, "num wide-only"),
    ]
    if scope.stage.is_free_for_all:
        survival: Column[tuple[MapName, Totals]] = columns.percentage("Survival", lambda row: row[1].survival, games)
        means_something = goes_by_share(scope) or any(there.rounds_played for _, there in rows)
        shown.insert(1, survival if means_something else replace(survival, draw=None))
    if aps:
        shown.insert(1, Column("APS", lambda row: aps.get((bot.entry_id, row[0].key)), "{:.2f}", games))
    rows.sort(key=lambda row: aps.get((bot.entry_id, row[0].key), row[1].score or 0))
    note = "From its worst map to its best."
    return Table("maps", "Maps", shown, rows, note, identify=lambda row: (row[0].id, bot.hue), most_shown=MAPS_A_PAGE)


def _versions(scope: Scope, bot: Player, rows: Sequence[VersionResult]) -> Table[VersionResult]:
    links = Links(scope)

    def games(row: VersionResult, **more: str) -> str:
        return links.matches(stage=row.stage.number, bot=replace(bot, version=row.version).key, **more)

    def own_page(row: VersionResult) -> str:
        address = reverse("entrant", args=[scope.competition.slug, replace(bot, version=row.version).key])
        return f"{address}?stage={row.stage.number}"

    shown: list[Column[VersionResult]] = [
        Column("Version", attrgetter("version"), "v{}", own_page, classes="name"),
        Column("Stage", attrgetter("stage.name"), "{}", own_page, classes="map-name"),
        *columns.score(attrgetter("totals"), games),
        *columns.results(attrgetter("totals"), games),
        columns.faults(attrgetter("totals"), games, classes="num wide-only"),
    ]
    return Table(
        "versions",
        "Version by version",
        shown,
        rows,
        identify=lambda row: (f"{row.stage.number}-{rows.index(row)}", bot.hue),
    )


def _places(links: Links, bot: Player, places: Counter[int], seats: int, by_share: bool) -> Table[int]:
    def games(place: int) -> str:
        return links.matches(bot=bot, place=place)

    def draw(place: int) -> str:
        return bar(places[place] / max(places.values()), f"{places[place]:,} of {places.total():,}")

    shown: list[Column[int]] = [
        Column("Place", int, classes="name"),
        Column("Spread", None, draw, classes="bar"),
        Column("Times", places.__getitem__, link=games),
        columns.percentage("Share", lambda place: places[place] / places.total(), games),
    ]
    note = "Where a match has several rounds, each one counts, and a count opens the matches that hold them."
    if by_share:
        note = f"Many last places point to a weak opening, and more seconds than firsts to a weak duel. {note}"
    rows = range(1, max(seats, *places) + 1 if places else 1)
    return Table("places", "Finishing places", shown, rows, note, "compact", lambda place: (str(place), bot.hue))
