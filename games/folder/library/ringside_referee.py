"""The referee's half of Ringside's protocol. It needs only the standard library of Python 3.8 or later.

match = Match()
for seat in match.seats:
    answer = seat.ask("your move")
match.finish(scores=[3, 1])
"""

from __future__ import annotations

import json
import os
import random
import re
import sys
from typing import Any, NamedTuple, Sequence  # noqa: UP035

START_SECONDS = 3.0
"""A bot's first turn includes its start, so it gets at least this long unless the referee names a time."""
SHORTEST_DEADLINE = 0.001
RECORD_PIECE = 1_000_000


class Bank:
    """A seat's time for a whole match.

    Each turn has `free` seconds, and what it takes beyond them comes out of the bank. After each turn the bank gains
    `increment`.
    """

    def __init__(self, seconds: float, increment: float = 0.0, free: float = 0.0) -> None:
        self.left = seconds
        self.increment = increment
        self.free = free

    @property
    def deadline(self) -> float:
        """The most that the next turn may take."""
        return max(self.left + self.free, SHORTEST_DEADLINE)

    def charge(self, seconds: float) -> None:
        """For a turn that was answered in time."""
        self.left = max(self.left - max(seconds - self.free, 0.0), 0.0) + self.increment


class Map(NamedTuple):
    name: str
    text: str

    @property
    def seed(self) -> int | None:
        """Set if the referee is to generate this map, in a game with `generates_maps = true`."""
        generated = re.fullmatch(r"generated (\d+)\s*", self.text)
        return int(generated[1]) if generated else None


class Seat:
    """One bot. Once it has a fault it hears nothing more, and its answers are None."""

    def __init__(self, match: Match, number: int, name: str, options: dict[str, Any]) -> None:
        self.number = number
        self.name = name
        self.options = options
        self.bank: Bank | None = None
        """If set, it gives the deadline of each answer that names none, and is charged for it."""
        self.seconds = 0.0
        """What its last answer was charged."""
        self.is_person = number == match.person
        self.fault: str | None = None
        self.detail = ""
        self._match = match
        self._has_started = False

    def send(self, text: str) -> None:
        """A line end is added if there is none."""
        if not self.fault:
            self._match.order("send", seat=self.number, text=text if text.endswith("\n") else text + "\n")

    def receive(self, seconds: float | None = None, legal: Sequence[Any] = ()) -> str | None:
        """Let it think until it has written one line. A person chooses among the `legal` answers."""
        lines = self.receive_lines(seconds, legal=legal)
        return None if lines is None else lines[0]

    def ask(self, text: str, seconds: float | None = None, legal: Sequence[Any] = ()) -> str | None:
        self.send(text)
        return self.receive(seconds, legal)

    def receive_lines(
        self,
        seconds: float | None = None,
        lines: int | None = None,
        until: str | None = None,
        until_prefix: str | None = None,
        legal: Sequence[Any] = (),
    ) -> list[str] | None:
        """So many `lines`, or those before the line `until`, or those up to one that starts with `until_prefix`."""
        if self.fault:
            return None
        bank = self.bank if seconds is None else None
        if bank:
            seconds = bank.deadline
        elif seconds is None and not self._has_started:
            seconds = max(self._match.turn_seconds, START_SECONDS)
        self._has_started = True
        end: dict[str, Any] = {"lines": lines, "until": until, "until_prefix": until_prefix}
        if self.is_person:
            end["legal"] = list(legal)
        self._match.order("receive", seat=self.number, seconds=seconds, turn=self._match.frames or None, **end)
        answer = self._match.read()
        self.seconds = answer["seconds"]
        self._match.is_watched = answer.get("watched", self._match.is_watched)
        if answer["fault"]:
            out_of_time = bank and answer["fault"] == "timeout"
            self.forfeit("ran out of time" if out_of_time else answer["detail"], answer["fault"])
            return None
        if bank:
            bank.charge(self.seconds)
        return list(answer["lines"])

    def forfeit(self, detail: str, fault: str = "illegal") -> None:
        """`detail` is public, and follows the bot's name: "moved off the board". Only its first fault counts."""
        if not self.fault:
            self.fault = fault
            self.detail = f"{detail} on turn {max(self._match.frames, 1)}"

    def restart(self) -> None:
        """Start it again with no memory of the match, as for playing a deal again from another seat."""
        self._has_started = False
        self._match.order("restart", seat=self.number)

    def note(self, text: str) -> None:
        """Add a line to its log, which only its owners and the organisers read."""
        self._match.order("note", seat=self.number, text=text)


class Match:
    """Reads the match. From then on `print` goes to standard error, so it cannot break the protocol."""

    def __init__(self) -> None:
        self._orders = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(2, 1)
        start = json.loads(sys.stdin.buffer.readline())
        self.seed: int = start["seed"]
        self.random = random.Random(self.seed)
        self.map = Map(start["map"]["name"], start["map"]["text"])
        self.options: dict[str, Any] = start["options"]
        self.round: int = start["round"]
        self.turn_seconds: float = start["turn_seconds"]
        self.max_turns: int = start["max_turns"]
        self.commands: list[str] = start.get("commands", [])
        """With `relays = true`, the command that starts each seat's bot."""
        self.given_record: str | None = start.get("record")
        """Set when there is no match to play, but a file of the game's own to read back."""
        self.frames = 0
        """How many have been recorded, which is the number of the turn being played."""
        self.person: int | None = start.get("person")
        """The seat that a person has."""
        self.is_watched = self.person is not None
        self._unshown: list[Any] = []
        names = start["names"]
        self.seats = [Seat(self, number, name, start["seat_options"][number]) for number, name in enumerate(names)]

    @property
    def playing(self) -> list[Seat]:
        """The seats that have no fault."""
        return [seat for seat in self.seats if not seat.fault]

    def set_up(self, setup: dict[str, Any]) -> None:
        """What the viewer needs once. For a live match, call it before the first frame."""
        self.order("setup", setup=setup)

    def frame(self, frame: Any, public: Any = None) -> None:
        """Record the start, and then the position after each turn.

        In a game with hidden information, `public` is what onlookers see of it until the end, or what the person
        sees if one has a seat. It is kept until somebody watches, so do not change it. It may be a function.
        """
        self._write({"do": "frame", "frame": frame})
        self.frames += 1
        if public is not None:
            self._unshown.append(public)
        if self.is_watched:
            for each in self._unshown:
                self._write({"do": "show", "frame": each() if callable(each) else each})
            self._unshown.clear()

    def record(self, text: str) -> None:
        """Add to the game's own file of this match."""
        for start in range(0, len(text), RECORD_PIECE):
            self.order("record", text=text[start : start + RECORD_PIECE])

    def finish(
        self,
        scores: Sequence[float],
        ranks: Sequence[int] | None = None,
        sides: Sequence[int | str] | None = None,
        **more: Any,
    ) -> None:
        """`more` is `ending`, `turns`, `setup` or `graph`.

        Without `ranks`, the higher score wins and seats with a fault come last. With `sides`, a side has the sum of
        its seats' scores, and comes last if all of them have a fault.
        """
        ranks = ranks or self._ranks(scores, sides or range(len(self.seats)))
        results = []
        for seat in self.seats:
            result: dict[str, Any] = {"rank": ranks[seat.number], "score": scores[seat.number]}
            if seat.fault:
                result.update(fault=seat.fault, detail=seat.detail)
            if sides:
                result["side"] = sides[seat.number]
            results.append(result)
        self.order("finish", seats=results, **more)
        self._orders.flush()

    def _ranks(self, scores: Sequence[float], sides: Sequence[int | str]) -> list[int]:
        merits = {}
        for side in sides:
            members = [seat for seat in self.seats if sides[seat.number] == side]
            is_standing = any(not seat.fault for seat in members)
            merits[side] = (is_standing, sum(scores[seat.number] for seat in members) if is_standing else 0)
        return [1 + sum(other > merits[side] for other in merits.values()) for side in sides]

    def order(self, do: str, **details: Any) -> None:
        """Any order of the protocol. Details that are None are left out."""
        self._write({"do": do, **{key: value for key, value in details.items() if value is not None}})

    def read(self) -> Any:
        self._orders.flush()
        return json.loads(sys.stdin.buffer.readline())

    def _write(self, message: dict[str, Any]) -> None:
        self._orders.write(json.dumps(message, separators=(",", ":"), allow_nan=False) + "\n")
        # Ringside takes silence for a hang. An answer is about to be asked for after a `send`, so that can wait.
        if message["do"] != "send":
            self._orders.flush()
