"""Building the bots that `play` and `compare` are given, and what to call them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from games.interface import Game
from ringside.cli.output import remark

if TYPE_CHECKING:
    from workers.building.build_host import BuildHost
    from workers.building.packing import Upload
    from workers.local import LocalBot


def build_bots(
    build_host: "BuildHost", game: Game, uploads: Sequence["Upload"], labels: Sequence[str]
) -> list["LocalBot"]:
    """Installs what the game needs, and passes on what each build has to tell the bot's author, once."""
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
