"""The arguments, with their shell completion, of the commands that play on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from games.errors import InputError
from games.registry import find_game, nameable_slugs


def _paths(typed: str) -> list[str]:
    folder, slash, start = typed.rpartition("/")
    try:
        found = sorted(path for path in Path(folder + slash).expanduser().iterdir() if path.name.startswith(start))
    except OSError:
        return []
    return [f"{folder}{slash}{path.name}" for path in found if start or not path.name.startswith(".")]


def _games(incomplete: str) -> list[str]:
    return [slug for slug in nameable_slugs() if slug.startswith(incomplete)] or _paths(incomplete)


def _bots(context: typer.Context, incomplete: str) -> list[str]:
    try:
        house = [f"house:{name}" for name in find_game(context.params.get("game") or "").house_bots]
    except InputError:
        house = []
    return [*_paths(incomplete), *(name for name in house if name.startswith(incomplete))]


def bot_argument(text: str, name: str = "BOT") -> object:
    return typer.Argument(metavar=name, help=text, autocompletion=_bots)


GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="One that `ringside games` lists, or a folder with a game.toml.", autocompletion=_games
    ),
]
MaxTurns = Annotated[int | None, typer.Option(min=1, max=1_000_000, help="The turn limit.", show_default="the game's")]
TurnSeconds = Annotated[
    float | None,
    typer.Option(min=0.001, max=3600, metavar="S", help="A bot's time for a turn.", show_default="the game's"),
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        "-o",
        metavar="KEY=VALUE",
        help="One of those that `ringside games show GAME` lists. Repeat it for more.",
    ),
]
MemoryMb = Annotated[
    int | None,
    typer.Option(min=16, max=262_144, help="Each bot's memory, in MB.", show_default="1024, or the game's own"),
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Run the bots as you, with no protection. Only for bots you trust.")
]
