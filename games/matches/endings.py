"""The sentence that ends a match whose game gives none."""

from collections.abc import Sequence

from games.interface import SeatOutcome
from games.plurals import enumerated


def ending_of(seats: Sequence[SeatOutcome]) -> str:
    if len(seats) == 1:
        return f"{{0}} scored {seats[0].score:,.10g}."
    best = [f"{{{number}}}" for number, seat in enumerate(seats) if seat.rank == 1]
    winning_sides = {number if seat.side is None else seat.side for number, seat in enumerate(seats) if seat.rank == 1}
    return f"{enumerated(best)} {'won' if len(winning_sides) == 1 else 'drew'}."
