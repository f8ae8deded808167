"""The one look of every table that a command prints."""

from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[str]], words: Collection[str]) -> list[str]:
    """The columns that `words` names are set to the left, and the rest, which are figures, to the right."""
    lines = [headings, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, heading: str, width: int) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if heading in words else gap + cell

    return ["  ".join(map(padded, line, headings, widths)).rstrip() for line in lines]
