"""`ringside new`."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from games import folder as folder_games
from games.bundles import files_in
from games.errors import InputError
from games.interface import Game
from games.registry import find_game

SCAFFOLD = Path(folder_games.__file__).with_name("scaffold")
SPELLINGS = {
    "c++": "cpp",
    "cc": "cpp",
    "js": "javascript",
    "node": "javascript",
    "py": "python",
    "golang": "go",
    "c#": "csharp",
    "cs": "csharp",
    "hs": "haskell",
    "kt": "kotlin",
    "rb": "ruby",
    "ts": "typescript",
}


def command(
    what: Annotated[
        str, typer.Argument(metavar="GAME", help="The game to write a bot for, or the word `game` to make a game.")
    ],
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="A new or empty folder.", show_default="my-bot, or my-game")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            "--language", "-l", metavar="NAME", help="The starter's language.", show_default="the game's first"
        ),
    ] = None,
    house: Annotated[str | None, typer.Option(metavar="NAME", help="Start from this house bot's source.")] = None,
) -> None:
    """Start a bot or a game.

    Examples:
    ringside new {game} my-bot --language rust
    ringside new game my-game
    """
    if what.lower() == "game":
        if language or house:
            raise InputError("--language and --house are for bots. A new game's referee starts out in Python.")
        _new_game(folder or Path("my-game"))
    else:
        _new_bot(what, folder or Path("my-bot"), language, house)


def _new_game(folder: Path) -> None:
    files = files_in([SCAFFOLD])
    title = " ".join(re.findall(r"[A-Za-z0-9]+", folder.resolve().name)).title()[:60] or "My Game"
    files["game.toml"] = files["game.toml"].replace(b'"Lowest Unique"', json.dumps(title).encode())
    files["cup.toml"] = files["cup.toml"].replace(b'"First Cup"', json.dumps(f"{title} Cup").encode())
    _write(folder, files)
    shown = shlex.quote(str(folder))
    typer.echo(f"Made a small game in {folder}, to change into yours. Start with game.toml and referee.py.")
    typer.echo(f"  ringside games check {shown}\n  ringside run {shlex.quote(str(folder / 'cup.toml'))}")


def _new_bot(name: str, folder: Path, language: str | None, house: str | None) -> None:
    game = find_game(name)
    if house is not None:
        if language or not (bot := game.house_bots.get(house.lower().removeprefix("house:"))):
            known = ", ".join(game.house_bots) or "none"
            raise InputError(f"Give --house one of {game.title}'s house bots, and no --language. It has: {known}.")
        files = bot.all_files()
        kind = f"copy of {house}"
    else:
        language = _language(game, language)
        files = files_in(game.starters[language])
        kind = f"{language} starter"
    _write(folder, files)
    rival = f"house:{game.trial_opponent}" if game.trial_opponent else str(folder)
    typer.echo(f"Made a {kind} for {game.title} in {folder}. Try it:")
    typer.echo("  " + shlex.join(["ringside", "play", name, str(folder), *[rival] * (game.fewest_seats - 1)]))


def _language(game: Game, wanted: str | None) -> str:
    if not game.starters:
        raise InputError(f"{game.title} has no starter bots. Its author can add them as starters/LANGUAGE/.")
    if wanted is None:
        return "python" if "python" in game.starters else next(iter(game.starters))
    for spelling in (wanted.lower(), SPELLINGS.get(wanted.lower(), "")):
        if spelling in game.starters:
            return spelling
    raise InputError(f"{game.title} has no starter in {wanted}. It has: {', '.join(game.starters)}.")


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
            raise InputError(f"{folder} is already there, and nothing was changed. Name a new or empty folder.")
        if taken := [name for name in files if (folder / name).exists()]:
            raise InputError(f"{folder / taken[0]} is already there, and nothing was changed.")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            if content.startswith(b"#!"):
                (folder / name).chmod(0o755)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None
