"""Who is on whose side. A layout gives the side of each seat: (0, 1, 0, 1) seats partners opposite each other."""

from collections.abc import Hashable, Sequence

from games.errors import HostFailure
from games.interface import Game, Outcome, Scoring

Layout = tuple[int, ...]


def layout_of(sides: Sequence[Hashable]) -> Layout:
    """Sides numbered from 0 in the order that they first sit. A seat that has no side is on one of its own."""
    labels = [("alone", seat) if side is None else side for seat, side in enumerate(sides)]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return tuple(numbers[label] for label in labels)


def declared_layout(game: Game, seats: int) -> Layout | None:
    """None for a game of teams that tells its sides only when a match ends."""
    if game.scoring_for(seats) is not Scoring.TEAMS:
        return tuple(range(seats))
    return next((layout_of(sides) for sides in game.sides if len(sides) == seats), None)


def usual_layouts(seats: int) -> list[Layout]:
    """The common ways to seat two sides: in halves, in turn, and back and forth. For four seats there is no other."""
    halves = tuple(0 if 2 * seat < seats else 1 for seat in range(seats))
    in_turn = tuple(seat % 2 for seat in range(seats))
    back_and_forth = tuple((seat + 1) // 2 % 2 for seat in range(seats))
    return [halves, in_turn, back_and_forth]


def are_partners(side: int | None, other_side: int | None) -> bool:
    return side is not None and side == other_side


def check_sides(game: Game, outcome: Outcome) -> None:
    """Raises HostFailure, since a result with wrong sides is the referee's mistake."""
    if problem := _problem(game, outcome):
        raise HostFailure(f"The referee of {game.title} {problem}")


def _problem(game: Game, outcome: Outcome) -> str:
    seats = outcome.seats
    sides = [seat.side for seat in seats]
    has_sides = any(side is not None for side in sides)
    if has_sides and game.scoring is not Scoring.TEAMS:
        return 'gave its seats sides, but the game does not declare `scoring = "teams"`.'
    if not has_sides and game.scoring_for(len(seats)) is not Scoring.TEAMS:
        return ""
    if None in sides:
        return f"gave seat {sides.index(None)} no `side`. In a game of teams, every seat's result needs one."
    if len(seats) > 1 and len(set(sides)) == 1:
        return "put every seat on one side, so nobody had an opponent."
    for number, seat in enumerate(seats):
        first = sides.index(seat.side)
        if seat.rank != seats[first].rank:
            return f"gave seats {first} and {number} the same side but different ranks. Partners share a rank."
    declared = declared_layout(game, len(seats))
    if declared and declared != layout_of(sides):
        return f"gave the sides {list(layout_of(sides))}, but the game declares `sides = {list(declared)}`."
    return ""
