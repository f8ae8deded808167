"""The one look of every table that a command prints."""

from collections.abc import Collection, Iterable, Sequence
from unicodedata import combining, east_asian_width


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[str]], words: Collection[str]) -> list[str]:
    """The columns that `words` names are set to the left, and the rest, which are figures, to the right."""
    lines = [headings, *rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, heading: str, width: int) -> str:
        gap = " " * (width - _width(cell))
        return cell + gap if heading in words else gap + cell

    return ["  ".join(map(padded, line, headings, widths)).rstrip() for line in lines]


def _width(text: str) -> int:
    """In a terminal's cells. Rich knows this too, but `play` must start without it."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text if not combining(letter))
