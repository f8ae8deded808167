"""`ringside watch`."""

import gzip
import io
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from games.errors import InputError
from games.interface import Game
from games.matches.names import handle_for
from games.matches.replays import MAX_BYTES, read_replay
from games.plurals import counted
from games.registry import find_game, installed_game

MATCHES_LISTED = 10


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A replay from play --replay or a site, or a game's own record.")
    ],
    game: Annotated[
        str | None, typer.Option(metavar="GAME", help="The game or its folder, if the file does not tell it.")
    ] = None,
    match: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Which of a record's matches.", show_default="the first")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The replay's record, for a viewer that draws from it.")
    ] = None,
) -> None:
    """Open a saved replay, or a game's own record, in the browser.

    Examples:
    ringside watch final.json.gz
    ringside watch games.pgn --match 12
    """
    from ringside.local import replay_page
    from ringside.local.readers import with_reader

    content = _read(file)
    own_record = _read(record) if record else None
    rules = with_reader(find_game(game)) if game else None
    title = file.name.removesuffix(".gz").removesuffix(".json")
    try:
        try:
            replay = read_replay(content)
        except InputError as not_a_replay:
            content = _unzipped(content, not_a_replay)
            rules = _reader(rules, file, content, not_a_replay)
            title, content, own_record = _from_record(rules, content, match)
        else:
            if match and match > 1:
                raise InputError("A replay holds one match, so leave out --match.")
            rules = rules or _installed(replay.get("game"))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    page = replay_page.page(content, rules, title, own_record)
    typer.echo(replay_page.show(replay_page.keep(page, handle_for(title))))


def _read(file: Path) -> bytes:
    try:
        return file.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None


def _unzipped(content: bytes, damaged: InputError) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(content)) as stream:
        if len(unzipped := stream.read(MAX_BYTES + 1)) <= MAX_BYTES:
            return unzipped
    raise damaged


def _installed(slug: object) -> Game | None:
    """Never by path: a replay may come from anyone, and must not choose what is loaded."""
    try:
        return installed_game(slug) if isinstance(slug, str) else None
    except InputError:
        return None


def _reader(named: Game | None, file: Path, content: bytes, not_a_replay: InputError) -> Game:
    from games.matches import records

    game = named or records.game_of_record(file.name, content)
    if game and game.record and (records.reads_records(game) or records.has_suffix(file.name, game.record.suffix)):
        return game
    if named is None and not any(map(file.name.lower().endswith, (".json", ".gz"))):
        raise InputError(f"{not_a_replay} If it is the record of a game in a folder, name that with --game FOLDER.")
    raise not_a_replay


def _from_record(game: Game, content: bytes, wanted: int | None) -> tuple[str, bytes, bytes | None]:
    """A title, the replay and the match's own record."""
    from games.matches import records
    from workers.logs import printable

    chosen = None
    listing = []
    number = 0
    for number, match in enumerate(records.read_records(game, content), start=1):
        if number <= MATCHES_LISTED:
            listing.append(f"{number:4}  {' v '.join(match.names)}")
        if number == (wanted or 1):
            chosen = match
        if number == wanted:
            break
    held = f"It holds {counted(number, 'match', 'matches')}"
    if chosen is None:
        raise InputError(f"{held}, so there is no match {wanted or 1}.")
    if number > 1 and not wanted:
        typer.echo(
            printable("\n".join([f"{held}. This is the first; choose another with --match N.", *listing])), err=True
        )
    replay, record = records.replay_of(game, chosen)
    if record is None and number == 1 and not wanted:
        record = content
    return " v ".join(chosen.names), replay, record
