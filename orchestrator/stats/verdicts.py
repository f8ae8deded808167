"""Who won a match, where seats may be partners."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol, TypeVar

from games.matches.sides import layout_of


class Placed(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def rank(self) -> int | None: ...
    @property
    def side(self) -> int | None: ...


Seat = TypeVar("Seat", bound=Placed)


def sides_of(seats: Sequence[Seat]) -> list[list[Seat]]:
    """In seat order. Outside a game of teams, each seat is a side."""
    sides = defaultdict(list)
    for side, seat in zip(layout_of([seat.side for seat in seats]), seats, strict=True):
        sides[side].append(seat)
    return list(sides.values())


def has_partners(seats: Sequence[Placed]) -> bool:
    return len(sides_of(seats)) < len(seats)


def winning_side(seats: Sequence[Seat]) -> list[Seat]:
    """Empty for a draw, for a match with no result, and for a bot that played alone."""
    sides = sides_of(seats)
    first = [side for side in sides if side[0].rank == 1]
    return first[0] if len(first) == 1 and len(sides) > 1 else []


def side_in_words(side: Sequence[Placed]) -> str:
    """Such as "alice and bob", or "2 × alice" for copies of one bot."""
    copies = Counter(seat.name for seat in side)
    *names, last = (name if count == 1 else f"{count} × {name}" for name, count in copies.items())
    return f"{', '.join(names)} and {last}" if names else last


def versus(seats: Sequence[Placed]) -> list[str]:
    """The sides' names for a heading. Empty if there are more than two."""
    sides = sides_of(seats)
    return [side_in_words(side) for side in sides] if len(sides) <= 2 else []


class Sided:
    """For a match that has `seats`: what its pages say of their sides."""

    seats: Sequence[Placed]

    @property
    def has_partners(self) -> bool:
        return has_partners(self.seats)

    @property
    def versus(self) -> list[str]:
        return versus(self.seats)
