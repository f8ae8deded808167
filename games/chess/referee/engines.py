"""The referee's half of the Universal Chess Interface."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ringside_referee import Seat

START_SECONDS = 20
"""For each of `uci` and `isready`. Neither is on the game's clock."""
SCORE = re.compile(r" score (cp|mate) ([-+]?[0-9]{1,9})\b")
DEPTH = re.compile(r" depth ([0-9]{1,4})\b")
OTHER_LINE = re.compile(r" multipv (?!1\b)")
OPTION = re.compile(r"option name (.+?) type (\w+)")
"""For a line with single blanks. A pattern that allowed more would take hours over a long run of them."""
REFEREES_OPTIONS = {
    "ponder": "An engine is frozen on its opponent's time, so it cannot ponder.",
    "uci_chess960": "The referee sets it when the game is Chess960.",
}


class Score(NamedTuple):
    """For the engine that gave it."""

    value: int
    """In hundredths of a pawn, or the moves to mate."""
    is_mate: bool
    depth: int

    def __str__(self) -> str:
        if self.is_mate:
            return f"{'+' if self.value > 0 else '-'}M{abs(self.value)}"
        return f"{self.value / 100:+.2f}"


def start_engine(seat: Seat, chess960: bool) -> None:
    seat.send("uci")
    lines = seat.receive_lines(START_SECONDS, until="uciok")
    if lines is None:
        _explain(seat, "uci")
        return
    declarations = (OPTION.match(" ".join(line.split())) for line in lines)
    offered = {found[1].lower(): (found[1], found[2]) for found in declarations if found}
    for name, value in seat.options.items():
        _set_option(seat, offered, name, value)
    if chess960 and "uci_chess960" not in offered:
        seat.fault = "illegal"
        seat.detail = "does not play Chess960"
        seat.note("The game is Chess960, and the engine offers no option UCI_Chess960.")
    elif chess960:
        seat.send("setoption name UCI_Chess960 value true")
    seat.send("ucinewgame\nisready")
    if not seat.fault and seat.receive_lines(START_SECONDS, until="readyok") is None:
        _explain(seat, "isready")


def last_score(lines: list[str]) -> Score | None:
    """Of the best line. An exact score is preferred to a later bound."""
    bound = None
    for line in reversed(lines):
        found = SCORE.search(line)
        if not found or " string " in line or OTHER_LINE.search(line):
            continue
        depth = DEPTH.search(line)
        score = Score(int(found[2]), found[1] == "mate", int(depth[1]) if depth else 0)
        if "lowerbound" not in line and "upperbound" not in line:
            return score
        bound = bound or score
    return bound


def _set_option(seat: Seat, offered: dict[str, tuple[str, str]], name: str, value: Any) -> None:
    key = " ".join(name.lower().split())
    if key in REFEREES_OPTIONS:
        if value:
            seat.note(f"The option {name} was not set. {REFEREES_OPTIONS[key]}")
        return
    if key not in offered:
        known = ", ".join(spelling for spelling, _ in offered.values()) or "none"
        seat.note(f"The option {name} was not set, since the engine does not offer it. It offers: {known}.")
        return
    if key == "threads" and str(value) != "1":
        seat.note("An engine has one core, so more threads make it no faster.")
    spelling, kind = offered[key]
    text = str(value).lower() if isinstance(value, bool) else value
    seat.send(f"setoption name {spelling}" if kind == "button" else f"setoption name {spelling} value {text}")


def _explain(seat: Seat, command: str) -> None:
    seat.detail = f"{seat.detail.rpartition(' on turn ')[0]} before the first move"
    if seat.fault == "timeout":
        seat.detail = f"did not answer `{command}` within {START_SECONDS} s"
        seat.note("A bot must speak UCI. Some engines need an argument for that, such as args = ['--uci'] in bot.toml.")
