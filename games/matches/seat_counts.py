"""How many bots a game takes."""

from collections.abc import Sequence

from games.errors import InputError
from games.plurals import counted, enumerated


def counts_in_words(counts: Sequence[int]) -> str:
    """Such as "1 bot", "2 to 8 bots" or "1, 2 or 4 bots". `counts` is in rising order."""
    if len(counts) == 1:
        return counted(counts[0], "bot")
    if counts[-1] - counts[0] + 1 == len(counts):
        return f"{counts[0]} to {counts[-1]} bots"
    return f"{enumerated([str(count) for count in counts], 'or')} bots"


def check_seat_count(title: str, count: int, lowest: int, highest: int, only: Sequence[int] = ()) -> None:
    """Raises InputError unless the game called `title` can be played by `count` bots."""
    counts = sorted(only) or range(lowest, highest + 1)
    if count not in counts:
        raise InputError(f"{title} is played by {counts_in_words(counts)}, not {count}.")
