"""Reading a game's own records back, for `import` and `watch`."""

from collections.abc import Iterator
from dataclasses import replace

from games.errors import InputError
from games.interface import Game, Outcome, RecordedMatch
from games.matches.replays import write_replay
from games.registry import installed_families, installed_game, single_games


def has_suffix(filename: str, suffix: str) -> bool:
    return filename.lower().removesuffix(".gz").endswith(suffix.lower())


def reads_records(game: Game) -> bool:
    return bool(game.record and game.record.read)


def game_of_record(filename: str, content: bytes) -> Game | None:
    """The installed game that reads such a file. Raises InputError if several do."""
    found = [
        game for game in single_games() if game.record and game.record.read and has_suffix(filename, game.record.suffix)
    ]
    for family in installed_families():
        takes_it = family.record_suffix and has_suffix(filename, family.record_suffix)
        if takes_it and family.member_of_record and (name := family.member_of_record(content)):
            found.append(installed_game(f"{family.slug}/{name}"))
    if len(found) > 1:
        raise InputError(f"Several games read such a file: {', '.join(game.slug for game in found)}. Name the game.")
    return found[0] if found else None


def read_records(game: Game, content: bytes) -> Iterator[RecordedMatch]:
    """Raises InputError, even for a reader that trips over the file."""
    if not (game.record and game.record.read):
        raise InputError(f"{game.title} cannot read its own records back.")
    number = 1
    try:
        for match in game.record.read(content):
            if len(match.names) != len(match.seats):
                raise InputError(f"Match {number} has {len(match.names)} names for {len(match.seats)} seats.")
            yield match
            number += 1
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"Match {number} cannot be read as {game.record.title}: {error!r:.200}.") from None


def replay_of(game: Game, match: RecordedMatch) -> tuple[bytes, bytes | None]:
    """Its replay, and its own part of the file if the game gives that. Raises InputError."""
    try:
        outcome: Outcome = replace(match.replay(), seats=match.seats)
        return write_replay(game.slug, match.map_name, 0, match.names, outcome), outcome.record
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"Its moves cannot be played back: {error!r:.200}.") from None
