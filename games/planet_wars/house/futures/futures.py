"""The future of one planet: who holds it, what it can spare and what it needs.

Sides are +1 (the player who is choosing), -1 and 0 (nobody). A balance is a planet's ships, signed by its side.
"""

from timelines import Timelines

Events = dict[int, tuple[int, int, int]]  # Turn -> our ships landing, theirs landing, and the balance then leaving.


class Future:
    __slots__ = (
        "_needs", "events", "first_side", "first_turn", "growth", "held", "line", "paid",
        "ships", "side", "side_now", "since", "stages", "surplus", "time",
    )  # fmt: skip

    def __init__(self, time: Timelines, growth: int, side: int, ships: int, events: Events) -> None:
        self.time = time
        self.growth = growth
        self.side_now = side
        self.ships = ships
        self.events = events
        self.first_side = side  # Who first holds it.
        self.first_turn = 0
        self.paid = 0  # Ships that we lose to the unowned garrison, less those that they lose.
        self._needs: tuple[int, int] | None = None
        ones = time.ones
        garrison, balance = (0, side * ships) if side else (ships, 0)
        line = balance * ones[0]
        stages = [(0, side, ships)]
        turn = held = since = 0
        for when in sorted(events):
            ours, theirs, leaving = events[when]
            if side:
                held += side * (when - turn)
                balance += side * growth * (when - turn) + ours - theirs
                line += (ours - theirs - leaving) * ones[when]
                if balance * side < 0:
                    side = -side
                    since = when
            else:
                _, second, first = sorted((garrison, ours, theirs))
                if first in (second, garrison):
                    garrison = first - second
                else:
                    side = 1 if first == ours else -1
                    balance = side * (first - second)
                    self.first_side = side
                    self.first_turn = when
                    since = when
                self.paid += ours - theirs - balance
                line = (balance - leaving) * ones[when]
            if side:
                balance -= leaving
                if balance * side < 0:  # A planned departure that the other side has spoilt.
                    side = -side
                    since = when
            stages.append((when, side, balance * side if side else garrison))
            turn = when
        self.stages = stages  # (turn, side, ships) after each event.
        self.side = side
        self.since = since  # The turn from which `side`, its last holder, holds it.
        self.held = held + side * (time.horizon - turn)  # Turns that we hold it, less turns that they do.
        # The balance on each turn, were its first holder to go on collecting the growth.
        self.line = line + self.first_side * growth * time.ramp[self.first_turn] + time.bias
        self.surplus = self._surplus() if side else 0

    def plus(self, changes: list[tuple[int, int, int, int]]) -> "Future":
        events = self.events.copy()
        for turn, ours, theirs, leaving in changes:
            before = events.get(turn, (0, 0, 0))
            events[turn] = (before[0] + ours, before[1] + theirs, before[2] + leaving)
        return Future(self.time, self.growth, self.side_now, self.ships, events)

    def _surplus(self) -> int:
        """How many ships its final holder can have sent away by each turn, and still keep it and its plans."""
        time = self.time
        growth = self.growth
        ones = time.ones
        ramp = time.ramp
        stages = reversed(self.stages)
        end, _, least = next(stages)
        line = least * ones[end] + growth * ramp[end]
        for start, _, ships in stages:
            if start < self.since or start == end:
                break
            if ships < least:
                # It grows from `ships` until it has as many as it must keep for later.
                rising = min(end - start - 1, (least - ships) // growth) if growth else 0
                line += ships * ones[start] + growth * (ramp[start] - ramp[start + rising])
                top = ships + growth * rising
                line += (least - top) * ones[start + rising + 1 if growth else end] - least * ones[end]
                least = ships
            else:
                line += least * (ones[start] - ones[end])
            end = start
        return line

    def needs(self) -> tuple[int, int]:
        """The ships that we must land on each turn to hold it then, and the sign bits of the turns that need any."""
        if self._needs is None:
            time = self.time
            line = 0
            wanted = 0
            ends = [stage[0] for stage in self.stages[1:]] + [time.horizon + 1]
            before = None
            for (start, side, ships), end in zip(self.stages, ends):
                if side != 1 and start < end:
                    line += time.span(start, end, ships + 1, self.growth if side else 0)
                    wanted += time.signs[start] - time.signs[end]
                    if before and before[1] == 1:
                        line -= 1 << time.offset[start]  # A tie is enough to keep a planet.
                    elif before and before[1] == 0 and start:
                        ours, theirs, _ = self.events[start]
                        line += (max(before[2], theirs) - ours - ships) << time.offset[start]
                before = (start, side, ships)
            self._needs = line, wanted & time.signs[1]
        return self._needs

    def held_in_full_attack(self, pressure: int) -> int:
        """`held`, if both sides send it every ship that they can spare. `pressure` is ours less theirs, by turn."""
        time = self.time
        side = self.first_side
        turn = self.first_turn
        line = self.line + pressure
        held = 0
        while turned := (~line if side > 0 else line - time.ones[0]) & time.signs[turn + 1]:
            when = time.first(turned)
            held += side * (when - turn)
            line -= 2 * side * self.growth * time.ramp[when]
            side = -side
            turn = when
        return held + side * (time.horizon - turn)
