"""Counts in messages."""


def counted(number: int, singular: str, plural: str = "") -> str:
    """Such as "1 turn" or "1,200 turns". Give `plural` where adding an s is wrong."""
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"
