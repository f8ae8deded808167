"""What the commands that play on this machine share: their arguments, with shell completion, and building the bots."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from games.errors import InputError
from games.interface import Game
from games.registry import find_game, nameable_slugs
from ringside.cli.output import remark

if TYPE_CHECKING:
    from workers.building.build_host import BuildHost
    from workers.building.packing import Upload
    from workers.local import LocalBot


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


def build_bots(
    build_host: "BuildHost", game: Game, uploads: Sequence["Upload"], labels: Sequence[str]
) -> list["LocalBot"]:
    """Installs what the game needs, and passes on what each build has to tell the bot's author, once."""
    from dataclasses import replace

    from workers import local

    local.ensure_runtime(build_host, game, remark)
    built = []
    told = set()
    for upload, label in zip(uploads, labels, strict=True):
        bot = local.build_bot(build_host, replace(upload, name=label), local.limits_for(game))
        built.append(replace(bot, name=upload.name))
        if not upload.is_house_bot and (label, upload.content) not in told:
            told.add((label, upload.content))
            for note in (*bot.repairs, *bot.warnings):
                remark(f"{label}: {note}")
    return built


def told_apart(names: Sequence[str], typed: Sequence[str]) -> list[str]:
    """Two versions are often both called main or MyBot; they are then called what was typed."""
    distinct = list(dict(zip(typed, names, strict=True)).values())
    return [name if distinct.count(name) == 1 else given for name, given in zip(names, typed, strict=True)]
