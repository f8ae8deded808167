"""What every format of results is read into, and the checks that they share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice

from games.errors import InputError
from games.interface import Fault, RecordedMatch
from orchestrator.naming import clean_name

MAX_GAMES = 500_000
MAX_BOTS = MAX_MAPS = 1000
MAX_SEATS = 100
LAST_ROUND = 100_000
MAX_NUMBER = 2**31 - 1
MAX_ROW_LENGTH = 100_000
OTHER_ROWS = 10_000
"""Titles, comments and headers that a file of the most games may hold too."""

_LINE = re.compile(r".*\n|.+")
_FILLED_LINE = re.compile(r"\w.*")


@dataclass(frozen=True, slots=True)
class PlayedSeat:
    bot: str
    rank: int
    score: float | None = None
    fault: Fault | None = None
    side: int | None = None


@dataclass(frozen=True, slots=True)
class PlayedGame:
    line: int
    label: str
    """Its id in the file, if it has one."""
    round: int
    """From 1."""
    map: str
    seats: tuple[PlayedSeat, ...]
    turns: int | None = None
    finished_at: datetime | None = None
    recorded: RecordedMatch | None = None
    """Set if it was read from a game's own record. `line` is then its number among the file's matches."""

    @property
    def place(self) -> str:
        return f"{'Match' if self.recorded else 'Line'} {self.line}"


@dataclass
class Results:
    game: str = ""
    """The game that the format is for, if it is for one."""
    games: list[PlayedGame] = field(default_factory=list)
    uncounted: int = 0
    """Games that never started, that nobody reported, or that a record holds of one bot alone."""
    _bots: dict[str, str] = field(default_factory=dict)
    _maps: dict[str, str] = field(default_factory=dict)
    _lines: dict[tuple[int, str], int] = field(default_factory=dict)

    def bot(self, name: str) -> str:
        """A name is spelt as it first was, whatever its letter case later."""
        return _first_spelling(self._bots, name, "bot", MAX_BOTS)

    def map(self, name: str) -> str:
        return _first_spelling(self._maps, name, "map", MAX_MAPS)

    def add(self, game: PlayedGame) -> None:
        names = [seat.bot for seat in game.seats]
        if not 2 <= len(names) <= MAX_SEATS:
            raise InputError(f"A game needs 2 to {MAX_SEATS} bots, and this one names {len(names)}.")
        if len(set(names)) < len(names):
            raise InputError(f"{max(names, key=names.count)} is in this game twice.")
        if game.round > LAST_ROUND:
            raise InputError(f"The round is past the limit of {LAST_ROUND:,}.")
        if game.label and (first := self._lines.setdefault((game.round, game.label), game.line)) != game.line:
            raise InputError(f"Game {shown(game.label)} is already on line {first}.")
        if len(self.games) == MAX_GAMES:
            raise too_many_games()
        self.games.append(game)


def too_many_games() -> InputError:
    return InputError(f"The file has more than {MAX_GAMES:,} games, which is the limit.")


def lines_of(text: str) -> Iterator[str]:
    """With their ends. A file of far too many is refused before any is read."""
    if next(islice(_FILLED_LINE.finditer(text), MAX_GAMES + OTHER_ROWS, None), None):
        raise too_many_games()
    for number, line in enumerate(_LINE.finditer(text), start=1):
        if line.end() - line.start() > MAX_ROW_LENGTH:
            raise row_too_long(number)
        yield line[0]


def row_too_long(line: int) -> InputError:
    return InputError(f"Line {line}: This game is longer than the limit of {MAX_ROW_LENGTH:,} characters.")


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Line {number}: {error}") from None


def whole_number(text: object, what: str, lowest: int = 0) -> int:
    try:
        number = int(str(text))
    except ValueError:
        raise InputError(f"The {what} is {shown(text)}, which is not a whole number.") from None
    if not lowest <= number <= MAX_NUMBER:
        raise InputError(f"The {what} is {shown(text)}; it must be from {lowest:,} to {MAX_NUMBER:,}.")
    return number


def seat_of(name: str, bots: Sequence[str], what: str) -> int:
    for position, bot in enumerate(bots):
        if bot.casefold() == _cleaned(name, "bot").casefold():
            return position
    raise InputError(f"The {what} is {shown(name)}, which does not play in this game.")


def shown(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


_cleaned = lru_cache(maxsize=4096)(clean_name)


def _first_spelling(known: dict[str, str], name: str, what: str, most: int) -> str:
    name = _cleaned(name, what)
    spelling = known.setdefault(name.casefold(), name)
    if len(known) > most:
        raise InputError(f"The file names more than {most:,} {what}s, which is the limit.")
    return spelling
