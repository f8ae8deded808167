"""Plain CSV: a header, then a game a row. The columns are in docs/importing.md."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from games.errors import InputError
from games.interface import Fault

from .played import (
    MAX_ROW_LENGTH,
    PlayedGame,
    PlayedSeat,
    Results,
    lines_of,
    on_line,
    row_too_long,
    seat_of,
    shown,
    whole_number,
)

Row = Mapping[str, str]

SEPARATORS = ",;\t|"
TITLE_ROWS = 30
"""The header is looked for in this many rows."""
NO_MAP = "unnamed"
NOTHING = {"", "-", "none", "null", "na", "n/a", "#n/a", "nan"}
DRAWN = {"draw", "drawn", "tie", "tied"}
YES = {"1", "yes", "y", "true", "x"}
NO = {"0", "no", "n", "false"}

SYNONYMS = {
    **dict.fromkeys(["gameid", "matchid"], "id"),
    **dict.fromkeys(["length", "frames", "finalframe"], "turns"),
    **dict.fromkeys(["player", "team", "seat"], "bot"),
    "place": "rank",
    "points": "score",
    "crashed": "crash",
    "timedout": "timeout",
    "tie": "draw",
    "mapname": "map",
    "wscore": "winnerscore",
    "lscore": "loserscore",
}
COLUMNS = {"id", "round", "map", "turns", "winner", "loser", "winnerscore", "loserscore", "draw", "crash", "timeout"}
SEAT_COLUMN = re.compile(r"(?:(?:bot|player|team|seat)(\d{1,3}|[ab])(rank|place|score|points|fault))")
SEAT_COLUMN_REVERSED = re.compile(r"(bot|player|team|seat|rank|place|score|points|fault)(\d{1,3}|[ab])")
GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")


def read_table(text: str) -> Results:
    separator, header_line, columns = _find_header(text)
    results = Results()
    meetings = Counter[frozenset[str]]()
    seats = sorted(int(name[3:]) for name in columns if name.startswith("bot"))
    for line, row in _rows(text, separator, header_line, columns):
        with on_line(line):
            played = _seats(results, row, seats, decimal_comma=separator != ",")
            group = frozenset(seat.bot for seat in played)
            meetings[group] += 1
            results.add(
                PlayedGame(
                    line,
                    label=row.get("id", "")[:40],
                    round=_count(row["round"], "round") if "round" in row else meetings[group],
                    map=results.map(row.get("map") or NO_MAP),
                    seats=played,
                    turns=_count(row["turns"], "length") if _given(row, "turns") else None,
                )
            )
    if any(game.round == 0 for game in results.games):
        results.games = [replace(game, round=game.round + 1) for game in results.games]
    return results


def _rows(text: str, separator: str, header_line: int, columns: Sequence[str]) -> Iterator[tuple[int, Row]]:
    last_needed = max(index for index, name in enumerate(columns) if name)
    for line, cells in _records(text, separator):
        if line == header_line:
            header = cells
        elif line > header_line and any(cells) and not cells[0].startswith("# ") and cells != header:
            if len(cells) <= last_needed or any(cells[len(columns) :]):
                raise InputError(f"Line {line}: The header has {len(columns)} columns, and this row {len(cells)}.")
            yield line, {name: cell for name, cell in zip(columns, cells, strict=False) if name}


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    line = 1
    length = 0

    def lines() -> Iterator[str]:
        """Quotes let one row go on over many lines."""
        nonlocal length
        for each in lines_of(text):
            length += len(each)
            if length > MAX_ROW_LENGTH:
                raise row_too_long(line)
            yield each

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
            length = 0
    except csv.Error as error:
        raise InputError(f"Line {line}: This is not valid CSV: {error}.") from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    for separator in SEPARATORS:
        for line, cells in islice(_records(text[:100_000], separator), TITLE_ROWS):
            columns = _columns(cells)
            if {"winner", "loser"} <= set(columns) or sum(name.startswith("bot") for name in columns) >= 2:
                if twice := [name for name, times in Counter(columns).items() if name and times > 1]:
                    raise InputError(f"Line {line}: Two columns mean {twice[0]}. Remove or rename one.")
                return separator, line, columns
    first = text[:MAX_ROW_LENGTH].strip().partition("\n")[0]
    raise InputError(
        "The file is neither the Tournament Manager's detailed results nor a table of games. A CSV file needs a "
        f"header with the columns winner and loser, or bot1 and bot2; this one starts with {shown(first)}."
    )


def _columns(cells: Sequence[str]) -> list[str]:
    """Each heading's meaning, or "" for a column that is ignored."""
    return [_column(cell) for cell in cells]


def _column(heading: str) -> str:
    name = re.sub(r"[\W_]", "", heading.casefold())
    if found := SEAT_COLUMN.fullmatch(name):
        seat, what = found.groups()
    elif found := SEAT_COLUMN_REVERSED.fullmatch(name):
        what, seat = found.groups()
    else:
        name = SYNONYMS.get(name, name)
        return name if name in COLUMNS else ""
    return f"{SYNONYMS.get(what, what)}{'ab'.index(seat) + 1 if seat in 'ab' else int(seat)}"


def _seats(results: Results, row: Row, numbers: Sequence[int], decimal_comma: bool) -> tuple[PlayedSeat, ...]:
    if len(numbers) >= 2:
        numbers = [number for number in numbers if row[f"bot{number}"] not in ("", "-")]
        bots = [results.bot(row[f"bot{number}"]) for number in numbers]
        score_columns = [f"score{number}" for number in numbers]
    else:
        numbers = [1, 2]
        bots = [results.bot(row["winner"]), results.bot(row["loser"])]
        score_columns = ["winnerscore", "loserscore"]
    scores = [_score(row[name], decimal_comma) if _given(row, name) else None for name in score_columns]
    faults = [_fault(row[f"fault{number}"]) if _given(row, f"fault{number}") else None for number in numbers]
    for fault in (Fault.CRASH, Fault.TIMEOUT):
        if _given(row, fault):
            faults[seat_of(row[fault], bots, f"bot under {fault}")] = fault
    seats = map(PlayedSeat, bots, _ranks(row, numbers, bots, scores), scores, faults)
    # Winner and loser tell nothing of the seats, and seating winners first would invent an advantage.
    return tuple(sorted(seats, key=lambda seat: seat.bot) if "winnerscore" in score_columns else seats)


def _ranks(row: Row, numbers: Sequence[int], bots: Sequence[str], scores: Sequence[float | None]) -> list[int]:
    winner = row.get("winner", "")
    places = list[float]()
    if _is_yes(row, "draw") or (winner.casefold() in DRAWN and winner.casefold() not in map(str.casefold, bots)):
        places = [1] * len(bots)
    elif any(_given(row, f"rank{number}") for number in numbers):
        places = [_count(row.get(f"rank{number}", ""), f"rank{number}") for number in numbers]
    elif winner not in ("", "-"):
        first = seat_of(winner, bots, "winner")
        places = [-math.inf if seat == first else -(score or 0) for seat, score in enumerate(scores)]
    elif None not in scores:
        places = [-(score or 0) for score in scores]
    else:
        raise InputError("The game has no result. Give a winner (or the word draw), ranks or scores.")
    return [1 + sum(other < place for other in places) for place in places]


def _given(row: Row, column: str) -> bool:
    return row.get(column, "").casefold() not in NOTHING


def _is_yes(row: Row, column: str) -> bool:
    if _given(row, column) and row[column].casefold() not in YES | NO:
        raise InputError(f"{column} is {shown(row[column])}; it must be yes or no.")
    return row.get(column, "").casefold() in YES


def _fault(text: str) -> Fault:
    try:
        return Fault(text.casefold())
    except ValueError:
        raise InputError(f"The fault is {shown(text)}; it must be one of {', '.join(Fault)}, or empty.") from None


def _count(text: str, what: str) -> int:
    """Spreadsheets save 1200 as 1,200, 1 200 or 1200.0."""
    if re.fullmatch(r"[1-9]\d{0,2}([.,'’\s]\d{3})+", text):
        text = re.sub(r"\D", "", text)
    return whole_number(re.sub(r"[.,]0+$", "", text), what)


def _score(text: str, decimal_comma: bool) -> float:
    plain = re.sub(r"['’\s]", "", text).replace("−", "-")
    if (grouped := GROUPED.fullmatch(plain)) and decimal_comma:
        whole = plain.replace(grouped[1], "")
        decimal = plain.replace(",", ".")
        raise InputError(f"The score {shown(text)} may mean {whole} or {decimal}0. Write it in one of those ways.")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", plain):
        plain = plain.replace(",", "")
    elif re.fullmatch(r"-?([1-9]\d{0,2}(\.\d{3})+|\d+),\d+|-?[1-9]\d{0,2}(\.\d{3}){2,}", plain):
        plain = plain.replace(".", "").replace(",", ".")
    try:
        if math.isfinite(score := float(plain)):
            return score
    except ValueError:
        pass
    raise InputError(f"The score is {shown(text)}, which is not a number.")
