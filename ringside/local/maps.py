"""The maps that a local command's `--map` names."""

from collections.abc import Sequence
from pathlib import Path

from games.errors import InputError
from games.interface import Game, GameMap
from games.text import decode_text

GENERATED = "generated"
MB = 1024 * 1024
MAX_MAP_BYTES = MB
MAX_BOOK_BYTES = 256 * MB


def choose_map(game: Game, wanted: str | None, seed: int) -> GameMap:
    """Raises InputError."""
    if wanted and wanted.lower() == GENERATED and not Path(wanted).is_file():
        if generate := game.generate_map or game.generate_opening:
            return generate(seed)
        if all(each.name.lower() != GENERATED for each in game.maps()):
            raise InputError(f"{game.title} has no map generator, so leave out --map {GENERATED}.")
    maps = game.maps() if wanted is None else maps_named(game, wanted)
    try:
        return maps[seed % len(maps)]
    except InputError as error:
        raise InputError(f"{wanted}: {error}") from None


def maps_named(game: Game, wanted: str) -> Sequence[GameMap]:
    """Those in a file, or one of the game's own. Raises InputError."""
    own = game.maps()
    path = Path(wanted).expanduser()
    named = [each for each in own if each.name.lower() == wanted.lower()]
    if not path.exists() and named:
        return named[:1]
    max_bytes = MAX_BOOK_BYTES if game.split_maps else MAX_MAP_BYTES
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        names = ", ".join(each.name for each in own)
        raise InputError(f"The map {wanted} cannot be read: {error.strerror}. The game's own are: {names}.") from None
    if len(content) > max_bytes:
        raise InputError(f"The map {wanted} is over the limit of {max_bytes // MB} MB.")
    text = decode_text(content, f"The map {wanted}")
    try:
        return game.maps_in(path.stem, text)
    except InputError as error:
        raise InputError(f"{wanted}: {error}") from None
