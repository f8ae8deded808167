"""`ringside import`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from games.errors import InputError
from games.registry import find_game
from ringside.cli.options import Data, Json, print_json, start_django


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Detailed results, CSV or a game's own records, gzipped or not.")
    ],
    slug: Annotated[
        str,
        typer.Option(
            "--slug",
            "--competition",
            metavar="SLUG",
            help="The competition, as it is spelt in its address. Name one again to add to it.",
        ),
    ],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="A new competition's name.", show_default="the slug")
    ] = "",
    game: Annotated[
        str,
        typer.Option("--game", metavar="GAME", help="The game, or its folder, that a new competition is listed under."),
    ] = "",
    private: Annotated[bool, typer.Option("--private", help="Show a new competition to organisers only.")] = False,
    amend: Annotated[bool, typer.Option("--amend", help="Replace results that differ from an earlier import.")] = False,
    json: Json = False,
    data: Data = None,
) -> None:
    """Load results that were played elsewhere.

    It reads those of the StarCraft AI Tournament Manager, plain CSV, or records such as PGN.

    Examples:
    ringside import detailed_results.txt --slug aiide --name "AIIDE 2017"
    """
    start_django(data)
    from games.folder.loading import manifest_in
    from orchestrator.access import SYSTEM
    from orchestrator.commands.importing import import_results
    from orchestrator.importing.result_files import MAX_MB
    from orchestrator.infra import notify
    from ringside.local.readers import with_reader
    from workers.contract import MB

    reader = None
    if game and manifest_in(Path(game).expanduser()):
        reader = with_reader(find_game(game))
        game = reader.slug
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_MB * MB + 1)
        done = import_results(
            SYSTEM,
            content,
            slug,
            name=name,
            game=game,
            is_public=not private,
            amend=amend,
            filename=file.name,
            reader=reader,
        )
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{file.name}: {error} Nothing was imported.") from None
    notify.flush()
    if json:
        print_json({key: value for key, value in asdict(done).items() if value or not key.startswith("replays")})
    else:
        typer.echo(f"{done.summary} The pages are at /c/{done.competition}/ on this data folder's site.")
