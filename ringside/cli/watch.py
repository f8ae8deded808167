"""`ringside watch`."""

from pathlib import Path
from typing import Annotated

import typer

from games.errors import InputError
from games.interface import Game
from games.matches.names import handle_for
from games.registry import find_game, installed_games


def command(
    file: Annotated[Path, typer.Argument(help="A replay, saved by play --replay or downloaded from a site.")],
    game: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="The game's folder, if it is not an installed one.")
    ] = None,
) -> None:
    """Open a saved replay in the browser, with no server.

    Example: ringside watch final.json.gz
    """
    from games.matches.replays import read_replay
    from ringside.local import replay_page

    try:
        content = file.expanduser().read_bytes()
        replay = read_replay(content)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    rules = find_game(game) if game else _installed(replay.get("game"))
    title = file.name.removesuffix(".gz").removesuffix(".json")
    page = replay_page.page(content, rules, title)
    typer.echo(replay_page.show(replay_page.keep(page, handle_for(title))))


def _installed(slug: object) -> Game | None:
    """Never by path: a replay may come from anyone, and must not choose what is loaded."""
    return next((game for game in installed_games() if game.slug == slug), None)
