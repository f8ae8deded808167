"""One side's clock, and the `go` command that tells an engine of it."""

from __future__ import annotations

from typing import Any

from ringside_referee import Bank


class Clock:
    """Each period is [moves, seconds, increment], where 0 moves means the rest of the game. The last one repeats."""

    def __init__(self, periods: list[list[Any]]) -> None:
        self._periods = list(periods)
        self.moves_to_go, seconds, increment = periods[0]
        # As on a tournament clock, the first move has its increment too.
        self.bank = Bank(seconds + increment, increment)

    def charge(self, seconds: float) -> None:
        self.bank.charge(seconds)
        if self.moves_to_go == 1:
            self._periods = self._periods[1:] or self._periods
            self.moves_to_go, more, increment = self._periods[0]
            self.bank = Bank(self.bank.left - self.bank.increment + more + increment, increment)
        elif self.moves_to_go:
            self.moves_to_go -= 1


class Timing:
    """How long the two sides may think: by a clock, for a fixed time, or to a fixed size of search."""

    def __init__(self, options: dict[str, Any], turn_seconds: float, person: int | None = None) -> None:
        """The side that a `person` plays has no clock."""
        self._person = person
        self._limits = [f"{name} {options[name]}" for name in ("nodes", "depth") if options[name]]
        self._turn_seconds = turn_seconds
        self._margin = options["time_margin"]
        self._move_seconds = None if self._limits else options["move_seconds"]
        periods = [] if self._limits else options["periods"]
        self.clocks = [Clock(periods), Clock(periods)] if periods else []
        self.tag = "-" if self._limits else options["time_control"]

    def go(self, side: int) -> str:
        if self._limits:
            return f"go {' '.join(self._limits)}"
        if self._move_seconds:
            return f"go movetime {_milliseconds(self._move_seconds)}"
        white, black = (clock.bank for clock in self.clocks)
        command = f"go wtime {_milliseconds(white.left)} btime {_milliseconds(black.left)}"
        if white.increment or black.increment:
            command += f" winc {round(white.increment * 1000)} binc {round(black.increment * 1000)}"
        if self.clocks[side].moves_to_go:
            command += f" movestogo {self.clocks[side].moves_to_go}"
        return command

    def deadline(self, side: int) -> float:
        if self._limits:
            return self._turn_seconds
        return (self._move_seconds or self.clocks[side].bank.deadline) + self._margin

    def charge(self, side: int, seconds: float) -> None:
        if self.clocks and side != self._person:
            self.clocks[side].charge(seconds)

    def shown(self) -> list[float | None] | None:
        clocks = enumerate(self.clocks)
        return [None if side == self._person else round(clock.bank.left, 3) for side, clock in clocks] or None


def _milliseconds(seconds: float) -> int:
    """Never 0, which some engines take for no limit."""
    return max(int(seconds * 1000 + 1e-6), 1)
