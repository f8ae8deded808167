"""The sentence that ends a match whose game gives none."""

from collections.abc import Sequence

from games.interface import SeatOutcome


def ending_of(seats: Sequence[SeatOutcome]) -> str:
    if len(seats) == 1:
        return f"{{0}} scored {seats[0].score:,.10g}."
    best = [f"{{{number}}}" for number, seat in enumerate(seats) if seat.rank == 1]
    winning_sides = {number if seat.side is None else seat.side for number, seat in enumerate(seats) if seat.rank == 1}
    names = best[0] if len(best) == 1 else f"{', '.join(best[:-1])} and {best[-1]}"
    return f"{names} {'won' if len(winning_sides) == 1 else 'drew'}."
