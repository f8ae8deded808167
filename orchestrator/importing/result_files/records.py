"""Results from a game's own records, such as PGN, which the game reads for us."""

from games.errors import InputError
from games.interface import STAND_IN_MAP, Game, RecordedMatch
from games.matches.records import read_records
from games.matches.sides import layout_of

from .played import MAX_MAPS, PlayedGame, PlayedSeat, Results

OTHER_MAPS = "other maps"
"""A book may have more openings than a competition can have maps. Those past the limit share this one."""
MAX_MAP_NAME = 100


def read_recorded(game: Game, content: bytes) -> Results:
    results = Results(game=game.slug)
    maps: set[str] = set()
    for number, match in enumerate(read_records(game, content), start=1):
        name = match.map_name.strip()[:MAX_MAP_NAME] or STAND_IN_MAP.name
        if len(maps) < MAX_MAPS - 1:
            maps.add(name.casefold())
        try:
            seats = _seats(results, match)
            if len({seat.bot for seat in seats}) < max(len(seats), 2):
                results.uncounted += 1
                continue
            game_map = results.map(name if name.casefold() in maps else OTHER_MAPS)
            turns = match.turns if match.turns > 0 else None
            results.add(PlayedGame(number, str(number), max(match.round or 1, 1), game_map, seats, turns, None, match))
        except InputError as error:
            raise InputError(f"Match {number}: {error}") from None
    return results


def _seats(results: Results, match: RecordedMatch) -> tuple[PlayedSeat, ...]:
    layout = layout_of([seat.side for seat in match.seats])
    has_partners = len(set(layout)) < len(layout)
    return tuple(
        PlayedSeat(
            bot=results.bot(name),
            rank=1 + sum(other.rank < seat.rank for other in match.seats),
            score=seat.score,
            fault=seat.fault,
            side=side if has_partners else None,
        )
        for name, seat, side in zip(match.names, match.seats, layout, strict=True)
    )
