"""Chess's options, and the time control in the forms that engine authors write it in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from games.interface import InputError, Option, OptionType

MAX_SECONDS = 86_400
MAX_PERIODS = 5
LONG_GAME_MOVES = 500
NUMBER = r"(?:[0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)"
FIXED = re.compile(rf"({NUMBER})s?/move")
PERIOD = re.compile(rf"(?:([0-9]{{1,4}})/)?(?:([0-9]{{1,4}}):(?=[0-5][0-9](?![0-9/])))?({NUMBER})s?(?:\+({NUMBER})s?)?")
FORMS = (
    "Write seconds and an increment, such as 10+0.1; minutes as 3:00+2; moves in a period as 40/60; "
    "several periods as 40/5400+30,1800+30; or a fixed time as 0.5/move."
)


class Period(NamedTuple):
    moves: int
    """0 for the rest of the game."""
    seconds: float
    increment: float

    def __str__(self) -> str:
        moves = f"{self.moves}/" if self.moves else ""
        return f"{moves}{self.seconds:g}" + (f"+{self.increment:g}" if self.increment else "")


@dataclass(frozen=True)
class TimeControl:
    periods: tuple[Period, ...] = ()
    move_seconds: float | None = None

    def __str__(self) -> str:
        """As a PGN's TimeControl tag has it."""
        return f"{self.move_seconds:g}/move" if self.move_seconds else ":".join(map(str, self.periods))


def read_time_control(text: str) -> TimeControl:
    """Raises InputError."""
    plain = "".join(text.lower().split())
    if fixed := FIXED.fullmatch(plain):
        return TimeControl(move_seconds=_within_limits(float(fixed[1])))
    periods = []
    for written in plain.split(","):
        if not (found := PERIOD.fullmatch(written)):
            raise InputError(FORMS)
        moves, minutes, seconds, increment = found.groups("0")
        periods.append(Period(int(moves), 60 * int(minutes) + float(seconds), float(increment)))
        _within_limits(periods[-1].seconds + periods[-1].increment)
    if len(periods) > MAX_PERIODS or not all(period.moves for period in periods[:-1]):
        raise InputError(f"Of up to {MAX_PERIODS} periods, each but the last needs its number of moves. {FORMS}")
    return TimeControl(tuple(periods))


def for_referee(options: Mapping[str, Any]) -> dict[str, Any]:
    control = read_time_control(options["time_control"])
    periods = [list(period) for period in control.periods]
    return {**options, "time_control": str(control), "periods": periods, "move_seconds": control.move_seconds}


def has_clock(options: Mapping[str, Any]) -> bool:
    return not (options.get("nodes") or options.get("depth"))


def match_seconds(options: Mapping[str, Any]) -> float:
    """What both sides may think in a very long game. 0 leaves that to the time for a turn."""
    if not has_clock(options):
        return 0
    control = read_time_control(options["time_control"])
    each = LONG_GAME_MOVES * ((control.move_seconds or 0) + options["time_margin"])
    for moves, seconds, increment in control.periods:
        each += seconds * (LONG_GAME_MOVES / moves if moves else 1) + LONG_GAME_MOVES * increment
    return 2 * each


def _within_limits(seconds: float) -> float:
    if not 0.001 <= seconds <= MAX_SECONDS:
        raise InputError(f"A time must be from 0.001 to {MAX_SECONDS:,} seconds.")
    return seconds


def _whole(name: str, default: int | None, description: str, minimum: int, maximum: int) -> Option:
    return Option(name, OptionType.INTEGER, default, description, minimum, maximum)


OPTIONS = (
    Option(
        "time_control",
        OptionType.TEXT,
        "10+0.1",
        "Seconds for the game and an increment for each move, as 10+0.1. Also 3:00+2, 40/60 or 0.5/move.",
        check=read_time_control,
    ),
    _whole("nodes", None, "Positions to search for each move, in place of the clock.", 1, 10**12),
    _whole("depth", None, "Plies to search for each move, in place of the clock.", 1, 200),
    Option("time_margin", OptionType.NUMBER, 0.05, "Seconds by which an engine may overstep its clock.", 0, 60),
    Option("chess960", OptionType.BOOLEAN, False, "Play Chess960, with shuffled back ranks."),
    _whole("resign_moves", None, "An engine resigns after this many moves in a row with a lost score.", 1, 1000),
    _whole("resign_score", 1000, "How far behind a lost score is, in hundredths of a pawn.", 1, 100_000),
    Option("resign_agreed", OptionType.BOOLEAN, False, "An engine resigns only if its opponent's scores agree."),
    _whole("draw_moves", None, "A game is drawn after this many moves in a row with level scores from both.", 1, 1000),
    _whole("draw_score", 10, "How near to 0 a level score is, in hundredths of a pawn.", 0, 100_000),
    _whole("draw_after", 40, "No draw is adjudicated before this many moves.", 0, 10_000),
)
