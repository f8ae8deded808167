"""How many bots a game takes."""

from games.errors import InputError


def check_seat_count(title: str, count: int, lowest: int, highest: int) -> None:
    """Raises InputError unless the game called `title` can be played by `count` bots."""
    if lowest <= count <= highest:
        return
    allowed = str(lowest) if lowest == highest else f"{lowest} to {highest}"
    raise InputError(f"{title} is played by {allowed} bots, not {count}.")
