"""Map files, which in some games hold many maps each, such as an opening book."""

from collections.abc import Sequence
from dataclasses import dataclass

from games.errors import InputError
from games.interface import Game, GameMap

MB = 1024 * 1024
MAX_MAPS = 5000
"""In one file, and in one competition."""
MAX_BOOK_MB = 2
MAX_BOOK_LINES = 20 * MAX_MAPS
"""Splitting a file may be slow, so one that is plainly too long is refused unread."""


@dataclass(frozen=True)
class CheckedMap(GameMap):
    """It came from this game in its clean form, so that a book of thousands need not be read twice."""

    game: str


def max_file_mb(game: Game) -> int:
    return MAX_BOOK_MB if game.split_maps else 1


def maps_in_file(game: Game, stem: str, text: str) -> Sequence[GameMap]:
    """Raises InputError, which does not name the file."""
    advice = f"A competition can have at most {MAX_MAPS:,}, so use a part of it."
    if game.split_maps and (lines := text.count("\n")) > MAX_BOOK_LINES:
        raise InputError(f"It has {lines:,} lines, and the limit for a file of maps is {MAX_BOOK_LINES:,}. {advice}")
    maps = game.maps_in(stem, text)
    if len(maps) > MAX_MAPS:
        raise InputError(f"It holds {len(maps):,} maps. {advice}")
    if not maps:
        raise InputError("It holds no maps.")
    return list(maps)  # A game may read each map only when it is taken.
