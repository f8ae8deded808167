"""Counts and lists in messages."""

from collections.abc import Sequence


def counted(number: int, singular: str, plural: str = "") -> str:
    """Such as "1 turn" or "1,200 turns". Give `plural` where adding an s is wrong."""
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"


def enumerated(words: Sequence[str], conjunction: str = "and") -> str:
    """As in a sentence: "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def listed(names: list[str], most: int = 8) -> str:
    """As `enumerated`, for a list that may be empty, or too long to give whole."""
    shown = names if len(names) <= most else [*names[:most], f"{len(names) - most} more"]
    return enumerated(shown or ["nothing"])
