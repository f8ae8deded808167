"""A table that is described once, and drawn as HTML or written as CSV.

Rows are joined here, not in a template: a crosstable of 100 bots has 10,000 cells, and is drawn at every change.
"""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Generic, TypeVar
from zlib import crc32

from django.utils.safestring import SafeString
from django.utils.text import slugify

Row = TypeVar("Row")
Value = str | float | None

MISSING = "–"
MAPS_A_PAGE = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Column(Generic[Row]):
    title: str
    value: Callable[[Row], Value] | None
    """What the CSV holds and what sorting goes by. Without it, the column is on the page only."""
    draw: str | Callable[[Row], str] | None = "{:,.0f}"
    """A format for the value, or a function that gives HTML. Without it, the column is in the CSV only."""
    link: Callable[[Row], str] | None = None
    heading: str = ""
    """HTML to show in place of the title."""
    classes: str = "num"
    also: Sequence["Column[Row]"] = ()
    """What else its cell shows, such as the figure in another unit. The CSV has these after all the other columns."""

    @property
    def key(self) -> str:
        return slugify(self.title)

    def cell(self, row: Row) -> str:
        if callable(self.draw):
            content = self.draw(row)
        elif self.draw and self.value and (value := self.value(row)) is not None:
            content = escape(self.draw.format(value))
            if content == "0":
                return f'<td class="{self.classes} muted">0</td>'
        else:
            content = MISSING
        if self.link and content not in (MISSING, ""):
            content = f'<a href="{escape(self.link(row))}">{content}</a>'
        if "name" in self.classes:
            return f'<th class="{self.classes}" scope="row">{content}</th>'
        return f'<td class="{self.classes}">{content}</td>' if self.classes else f"<td>{content}</td>"


@dataclass(frozen=True)
class Table(Generic[Row]):
    name: str
    """Unique on its page: `?csv=NAME` downloads it."""
    title: str
    columns: Sequence[Column[Row]]
    rows: Sequence[Row]
    note: str = ""
    classes: str = ""
    identify: Callable[[Row], tuple[str, int]] | None = None
    """A row's key and hue. Rows that have a key glide to their new places."""
    sort: str | None = None
    """Set on a table that can be sorted: a column's key, with `-` for the other way round, or empty."""
    most_shown: int | None = None
    """The page stops after so many rows. The CSV has them all."""
    marked: str = ""
    """The key of a row to pick out."""

    @property
    def shown(self) -> Sequence[Row]:
        return self.rows[: self.most_shown]

    def sorted(self, sort: str) -> "Table[Row]":
        """Numbers go from the greatest and text from A. Rows with no value stay last."""
        value = next((column.value for column in self.columns if column.key == sort.removeprefix("-")), None)
        if value is None:
            return replace(self, sort="")
        known = [row for row in self.rows if value(row) not in (None, "")]
        known.sort(key=lambda row: _sort_key(value(row)), reverse=sort.startswith("-"))
        return replace(self, sort=sort, rows=known + [row for row in self.rows if value(row) in (None, "")])

    def html(self, sort_link: Callable[[str], str]) -> SafeString:
        columns = [column for column in self.columns if column.draw]
        layout = crc32(repr([column.title for column in columns]).encode(errors="replace"))
        parts = [f'<table class="table figures {self.classes}" data-layout="{layout}"><thead><tr>']
        parts += [self._heading(column, sort_link) for column in columns]
        parts.append("</tr></thead><tbody data-steady>" if self.identify else "</tr></thead><tbody>")
        for row in self.shown:
            key, hue = self.identify(row) if self.identify else ("", 0)
            classes = f"hue-{hue} mine" if key == self.marked else f"hue-{hue}"
            parts.append(f'<tr data-key="{escape(key)}" class="{classes}">' if key else "<tr>")
            parts += [column.cell(row) for column in columns]
            parts.append("</tr>")
        return SafeString("".join(parts) + "</tbody></table>")

    def csv(self, rows: Iterable[Row] | None = None) -> Iterator[str]:
        """Starts with the byte order mark by which spreadsheets know UTF-8."""
        extras = [extra for column in self.columns for extra in column.also]
        columns = [(column.title, column.value) for column in (*self.columns, *extras) if column.value]
        yield "\ufeff" + csv_line(title for title, _ in columns)
        for row in self.rows if rows is None else rows:
            yield csv_line(value(row) for _, value in columns)

    def _heading(self, column: Column[Row], sort_link: Callable[[str], str]) -> str:
        content = column.heading or escape(column.title)
        state = ""
        if self.sort is not None and column.value and "rank" not in column.classes:
            if self.sort.removeprefix("-") == column.key:
                rising = self.sort.startswith("-") == ("num" in column.classes)
                state = f' aria-sort="{"ascending" if rising else "descending"}"'
            address = sort_link(f"-{column.key}" if self.sort == column.key else column.key)
            content = f'<a href="{escape(address)}" rel="nofollow">{content}</a>'
        return f'<th class="{column.classes}" scope="col"{state}>{content}</th>'


def _sort_key(value: Value) -> tuple[float, str]:
    return (0, value.casefold()) if isinstance(value, str) else (-(value or 0), "")


def csv_line(values: Iterable[Value]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, values))
    return line.getvalue()


def _csv_cell(value: Value) -> Value:
    if isinstance(value, str):
        # A spreadsheet would run a bot's name as a formula.
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return round(value, 2) if isinstance(value, float) else value
