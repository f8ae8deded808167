"""The red-and-blue tables: blue where the row's bot does well, red where it does badly, and always the figure too."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from operator import attrgetter

from dashboard.analysis import columns
from dashboard.analysis.columns import game_score
from dashboard.analysis.links import Links
from dashboard.analysis.standings import identify
from dashboard.analysis.tables import Column, Row, Table, csv_line
from orchestrator.reads.breakdowns import Span
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.matches import MatchLine
from orchestrator.reads.standings import Pairing, Standing, Standings, Totals, goes_by_share

UPRIGHT_UP_TO = 12
"""With more columns than this, their headings are turned on end."""
ROOMY_UP_TO = 22
"""With more than this, the cells are made smaller, so that 32 fit the page."""
SHADES = 10
GAMES_A_ROW = 10
CSV_END = "\r\n"


def crosstable(
    scope: Scope, standings: Standings, rows: Sequence[Standing], pairings: Iterable[Pairing], on: MapName | None
) -> Table[Standing]:
    links = Links(scope)
    by_share = goes_by_share(scope)
    met = {(each.bot.player.entry_id, each.opponent.player.entry_id): each for each in pairings}

    def column(other: Standing) -> Column[Standing]:
        def draw(row: Standing) -> str:
            if (pairing := met.get((row.player.entry_id, other.player.entry_id))) is None:
                return '<span class="own"></span>' if row is other else ""
            record = pairing.record
            title = f"{record.wins}–{record.draws}–{record.losses} against {name}"
            address = links.pairing(row.player, other.player, on)
            return _cell(_figure(pairing, by_share) / 100, address, title, upset=pairing.is_upset)

        name = escape(other.player.name)
        heading = _heading(f"{other.rank or ''} {other.player.name}".strip(), links.bot(other.player))
        return Column(other.player.name, None, draw, heading=heading, classes="")

    figure = "share of the pair’s score" if by_share else "score"
    note = f"Each cell is the row’s {figure} against the column, in percent, and opens their matches."
    if not standings.references:
        note += " A framed cell is an upset: the row is ranked lower, but has won more often than it has lost."
    return _grid(
        "crosstable", "Crosstable", scope, rows, [column(other) for other in standings.references or rows], note, on
    )


def crosstable_csv(
    scope: Scope, standings: Standings, rows: Sequence[Standing], pairings: Iterable[Pairing]
) -> Iterator[str]:
    """`pairings` are in the order of the rows. Only their cells are visited, since most may be empty."""
    by_share = goes_by_share(scope)
    opponents = [row.player for row in standings.references or rows]
    places = {player.entry_id: place for place, player in enumerate(opponents)}
    heads = _grid("crosstable", "", scope, rows, [], "").csv()
    yield _joined(next(heads), csv_line(player.name for player in opponents).removesuffix(CSV_END))
    by_row = groupby(pairings, key=attrgetter("bot.player.entry_id"))
    entry, met = next(by_row, (None, iter(())))
    for row, head in zip(rows, heads, strict=True):
        cells = [""] * len(opponents)
        if entry == row.player.entry_id:
            for pairing in met:
                cells[places[pairing.opponent.player.entry_id]] = str(round(_figure(pairing, by_share), 2))
            entry, met = next(by_row, (None, iter(())))
        yield _joined(head, ",".join(cells))


def _joined(line: str, cells: str) -> str:
    return f"{line.removesuffix(CSV_END)},{cells}{CSV_END}"


def _figure(pairing: Pairing, by_share: bool) -> float:
    return pairing.share if by_share else 100 * pairing.record.points / pairing.record.games


def by_map(
    scope: Scope,
    rows: Sequence[Standing],
    totals: Mapping[tuple[int, ...], Totals],
    aps: Mapping[tuple[int, int], float],
    maps: Sequence[MapName],
) -> Table[Standing]:
    """The cells are scores, unless there is `aps`."""
    links = Links(scope)

    def column(game_map: MapName) -> Column[Standing]:
        def value(row: Standing) -> float | None:
            where = (row.player.entry_id, game_map.key)
            there = totals.get(where)
            if there is None or there.score is None:
                return None
            return aps.get(where, 100 * there.score)

        def draw(row: Standing) -> str:
            if (figure := value(row)) is None:
                return ""
            there = totals[row.player.entry_id, game_map.key]
            address = links.matches(bot=row.player, map=game_map)
            return _cell(figure / 100, address, f"{there.wins}–{there.draws}–{there.losses} on {name}")

        name = escape(game_map.name)
        return Column(game_map.name, value, draw, heading=_heading(game_map.name, links.map(game_map)), classes="")

    note = f"Each cell is the bot’s {'APS' if aps else 'score'} on that map, in percent, and opens those matches."
    return _grid("by-map", "Bots by map", scope, rows, [column(game_map) for game_map in maps], note)


def scores_by_map(
    scope: Scope, rows: Sequence[Standing], means: Mapping[tuple[int, int], float], maps: Sequence[MapName]
) -> Table[Standing]:
    """For a solo stage."""
    links = Links(scope)

    def column(game_map: MapName) -> Column[Standing]:
        def value(row: Standing) -> float | None:
            return means.get((row.player.entry_id, game_map.key))

        def draw(row: Standing) -> str:
            if (mean := value(row)) is None:
                return ""
            shade = round(SHADES * (mean - lowest) / (highest - lowest)) if highest > lowest else SHADES // 2
            address = escape(links.matches(bot=row.player, map=game_map))
            return f'<a class="h{shade}" href="{address}">{game_score(mean)}</a>'

        known = [mean for row in rows if (mean := value(row)) is not None]
        lowest = min(known, default=0)
        highest = max(known, default=0)
        return Column(game_map.name, value, draw, heading=_heading(game_map.name, links.map(game_map)), classes="")

    note = "Each cell is the bot’s mean score on that map, shaded from the lowest there to the highest."
    return replace(_grid("by-map", "Bots by map", scope, rows, list(map(column, maps)), note), classes="heat scores")


def places(
    scope: Scope, rows: Sequence[Standing], found: Mapping[int, Counter[int]], on: MapName | None
) -> Table[Standing]:
    links = Links(scope)

    def column(place: int) -> Column[Standing]:
        return _place_column(
            place,
            lambda row: found.get(row.player.entry_id, Counter()),
            lambda row: links.matches(bot=row.player, map=on, place=place),
        )

    last = max((place for counts in found.values() for place in counts), default=0)
    note = "How often each bot finished in each place, in percent. Where a match has several rounds, each one counts."
    return _grid("places", "Finishing places", scope, rows, [column(place + 1) for place in range(last)], note, on)


def seats_filled(scope: Scope) -> int:
    return scope.stage.seats if scope.is_large else min(scope.stage.seats, len(scope.players))


def places_over_time(scope: Scope, bot: Player, spans: Sequence[Span]) -> Table[Span]:
    links = Links(scope)

    def games(span: Span, rank: int | None = None) -> str:
        return links.matches(bot=bot, rank=rank, **{"from": span.first, "to": span.last})

    def label(span: Span) -> str:
        return str(span.first) if span.first == span.last else f"{span.first} to {span.last}"

    def column(place: int) -> Column[Span]:
        return _place_column(place, attrgetter("places"), lambda span: games(span, place))

    cells = [column(place + 1) for place in range(seats_filled(scope))]
    heads: list[Column[Span]] = [
        Column("Rounds", label, "{}", games, classes="name"),
        Column("Games", lambda span: span.places.total(), link=games, heading="Matches"),
    ]
    note = "Its place in each match as the stage went on, in percent of the matches in those rounds."
    return Table("places-by-round", "Places round by round", heads + cells, spans, note, _classes(cells))


def rounds_by_map(scope: Scope, matches: Sequence[MatchLine], bot: set[int], opponent: set[int]) -> Table[int]:
    """A pair's games: a column for each map, and a row for each pass through the maps, or several passes."""
    links = Links(scope)
    played = {match.map for match in matches}
    passes_a_row = max(GAMES_A_ROW // max(len(played), 1), 1)
    cycle = max(len(scope.maps), 1) * passes_a_row
    cells: dict[tuple[int, str], list[tuple[MatchLine, str, str]]] = {}
    for match in reversed(matches):
        own, other = (next(seat for seat in match.seats if seat.entry_id in side) for side in (bot, opponent))
        if own.rank == other.rank:
            result = "draw"
        elif (own.rank or 0) < (other.rank or 0):
            result = "win"
        else:
            result = "loss"
        faults = "; ".join(f"{seat.name}: {seat.fault}" for seat in (own, other) if seat.fault)
        row_number = ((match.round or 1) - 1) // cycle
        cells.setdefault((row_number, match.map), []).append((match, result, faults))

    def column(game_map: MapName) -> Column[int]:
        def draw(row: int) -> str:
            results = "".join(
                f'<a class="result {result}" href="{links.match(match.id)}" '
                f'title="Round {match.round}: {result}{"; " if faults else ""}{escape(faults)}">'
                f"{result[0].upper()}{'!' if faults else ''}<small>{match.round}</small></a>"
                for match, result, faults in cells.get((row, game_map.name), ())
            )
            return f'<div class="results">{results}</div>'

        def value(row: int) -> str:
            return " ".join(result for _, result, _ in cells.get((row, game_map.name), ()))

        def rounds(row: int) -> str:
            return " ".join(str(match.round) for match, _, _ in cells.get((row, game_map.name), ()))

        def marks(row: int) -> str:
            games = cells.get((row, game_map.name), ())
            return "; ".join(f"Round {match.round}, {faults}" for match, _, faults in games if faults)

        also = [Column(f"{game_map.name} rounds", rounds), Column(f"{game_map.name} faults", marks)]
        heading = _heading(game_map.name, links.map(game_map))
        return Column(game_map.name, value, draw, heading=heading, classes="", also=also)

    def label(row: int) -> str:
        first = row * cycle + 1
        last = (row + 1) * cycle
        last = min(last, max(scope.stage.rounds or last, first))
        return str(first) if first == last else f"{first} to {last}"

    shown = [column(game_map) for game_map in scope.maps if game_map.name in played]
    note = "Each result opens its match. The small number is the round, and “!” marks a fault."
    heads: list[Column[int]] = [Column("Rounds", label, "{}", classes="name")]
    return Table("grid", "Round by map", heads + shown, sorted({row for row, _ in cells}), note, _classes(shown))


def _grid(
    name: str,
    title: str,
    scope: Scope,
    rows: Sequence[Standing],
    cells: Sequence[Column[Standing]],
    note: str,
    on: MapName | None = None,
) -> Table[Standing]:
    links = Links(scope)
    score: Callable[[Standing], float | None] = attrgetter("totals.score")

    def games(row: Standing) -> str:
        return links.matches(bot=row.player, map=on)

    lead = columns.percentage("Score", score, games, "num strong wide-only")
    if goes_by_share(scope):
        lead = Column(
            "APS", lambda row: row.measures.aps if row.measures else None, "{:.2f}", games, classes=lead.classes
        )
    elif scope.stage.is_solo:
        lead = columns.points("Mean score", attrgetter("mean_score"), games, lead.classes)
    heads = [columns.rank(attrgetter("rank")), columns.bot(links, attrgetter("player")), lead]
    return Table(name, title, [*heads, *cells], rows, note, _classes(cells), identify)


def _classes(cells: Sequence[object]) -> str:
    if len(cells) > ROOMY_UP_TO:
        return "heat turned dense"
    return "heat turned" if len(cells) > UPRIGHT_UP_TO else "heat"


def _heading(name: str, address: str) -> str:
    return f'<a class="column" href="{escape(address)}" title="{escape(name)}">{escape(name)}</a>'


def _place_column(place: int, find: Callable[[Row], Counter[int]], games: Callable[[Row], str]) -> Column[Row]:
    def share(row: Row) -> float | None:
        counts = find(row)
        return counts[place] / counts.total() if counts else None

    def draw(row: Row) -> str:
        if not (figure := share(row)):
            return ""
        counts = find(row)
        shade = SHADES // 2 + round(SHADES / 2 * counts[place] / max(counts.values()))
        return _cell(figure, games(row), f"{counts[place]:,} of {counts.total():,}", shade=shade)

    title = f"Place {place}"
    also = [columns.percentage(title, share)]
    return Column(title, lambda row: find(row)[place], draw, heading=str(place), classes="", also=also)


def _cell(share: float, address: str, title: str, upset: bool = False, shade: int | None = None) -> str:
    """`title` is HTML."""
    if shade is None:
        shade = round(SHADES * share)
    classes = f"h{shade}"
    figure = f"{100 * share:.0f}"
    if upset:
        classes += " upset"
        figure += '<span class="visually-hidden"> upset</span>'
    return f'<a class="{classes}" href="{escape(address)}" title="{title}">{figure}</a>'
