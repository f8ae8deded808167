"""Where a bot sits in a trial game, a practice match or a strength test. In a game of teams it fills one side."""

from collections.abc import Sequence
from itertools import cycle

from games.interface import Game
from games.matches.sides import Layout, declared_layout, layout_of, usual_layouts
from orchestrator.catalogue import check_seats
from orchestrator.errors import Invalid
from orchestrator.models import Match, Seat, Version

from .opponents import SELF

MATCHES_SEARCHED = 20


def layout_for(game: Game, seats: int) -> Layout:
    """A guess, if it is not known."""
    return known_layout(game, seats) or usual_layouts(seats)[0]


def known_layout(game: Game, seats: int) -> Layout | None:
    """As the game declares, or else as its latest match of this size turned out."""
    if declared := declared_layout(game, seats):
        return declared
    last_seats = Seat.objects.filter(match__game=game.slug, position=seats - 1, side__isnull=False)
    matches = Match.objects.filter(pk__in=last_seats.order_by("-pk").values("match")[:MATCHES_SEARCHED])
    for match in matches.order_by("-pk").prefetch_related("seats"):
        sides = [seat.side for seat in match.seats.all()]
        if len(sides) == seats:
            return layout_of(sides)
    return None


def seated(ours: Version, opponents: Sequence[Version], layout: Layout, turn: int = 0) -> list[Version]:
    """Ours takes the side after that of the turn before. Opponents follow it round the table, repeating as needed."""
    side = turn % len(set(layout))
    first = layout.index(side)
    others = cycle(opponents)
    table = [*range(first, len(layout)), *range(first)]
    placed = {seat: ours if layout[seat] == side else next(others) for seat in table}
    return [placed[seat] for seat in range(len(layout))]


def own_seat(layout: Layout, turn: int) -> int:
    """The first that `seated` gives ours."""
    return layout.index(turn % len(set(layout)))


def room_for_opponents(layout: Layout) -> int:
    """Whichever side ours takes."""
    return len(layout) - max(map(layout.count, layout))


def layout_against(game: Game, opponents: Sequence[str], seats: int | None) -> Layout:
    """Without `seats`, that of the smallest match with room for the opponents."""
    only_itself = list(opponents) == [SELF]
    if not opponents and (seats or game.min_seats) > 1:
        raise Invalid("Choose an opponent.")
    if seats:
        check_seats(game, seats)
        counts = [seats]
    else:
        fewest = max(game.usual_seats, game.fewest_seats) if only_itself else game.min_seats
        counts = [count for count in game.allowed_seats if count >= fewest]
    for count in counts:
        layout = layout_for(game, count)
        room = room_for_opponents(layout)
        if room >= len(opponents) or only_itself:
            return layout
    if count == 1:
        raise Invalid("A match of one seat has no room for an opponent.")
    if not seats and len(opponents) >= game.max_seats:
        check_seats(game, len(opponents) + 1)
    raise Invalid(f"{count} seats leave room for {room} of these {len(opponents)} opponents.")
