"""A number for each coming turn, packed side by side into one integer.

Python adds and shifts long integers at C speed, so one `+` adds two whole timelines and one `>>` delays a timeline
by a trip. Turn 0 is in the highest lane.
"""

from functools import cache


class Timelines:
    def __init__(self, horizon: int, width: int) -> None:
        self.horizon = horizon
        self.width = width
        # One lane is left spare at the bottom, to absorb the rounding when a negative timeline is shifted.
        self.offset = [width * (horizon + 1 - turn) for turn in range(horizon + 1)]
        self.ones = [0] * (horizon + 2)  # ones[t] is 1 on turn t and every turn after it.
        self.ramp = [0] * (horizon + 2)  # ramp[t] is 0 until turn t, then 1, 2, 3…
        for turn in range(horizon, -1, -1):
            self.ones[turn] = self.ones[turn + 1] + (1 << self.offset[turn])
            self.ramp[turn] = self.ramp[turn + 1] + self.ones[turn + 1]
        # With `bias` added, the top bit of a lane says whether its number is at least 0. signs[t] picks those bits.
        self.signs = [ones << (width - 1) for ones in self.ones]
        self.bias = self.signs[0] + (1 << (width - 1))
        self.until = [(1 << (offset + width)) - 1 for offset in self.offset] + [0]  # Masks off earlier turns.

    def at(self, line: int, turn: int) -> int:
        """One turn's number, from a timeline with nothing negative in it."""
        return (line >> self.offset[turn]) & ((1 << self.width) - 1)

    def first(self, signs: int) -> int:
        """The earliest turn whose top bit is set."""
        return self.horizon + 2 - signs.bit_length() // self.width

    def span(self, start: int, end: int, value: int, slope: int = 0) -> int:
        """`value` on turn `start`, rising by `slope` a turn, and 0 before `start` and from `end` on."""
        line = value * self.ones[start] + slope * self.ramp[start]
        return line - (value + slope * (end - start)) * self.ones[end] - slope * self.ramp[end]


timelines = cache(Timelines)
