"""`ringside games`, and its `install` and `check`."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

import typer

from games.errors import HostFailure, InputError, MissingEngine
from games.interface import Game
from games.matches.options import as_text
from games.matches.seat_counts import counts_in_words
from games.plurals import counted
from games.registry import (
    find_game,
    game_to_install,
    games_to_announce,
    installed_families,
    installed_family,
    installed_games,
    members_of,
)
from games.runtimes import store
from games.runtimes.pins import check_c_library
from ringside.cli.options import Json, print_json
from ringside.cli.output import remark, say, say_finding
from ringside.cli.playing import GameName

command = typer.Typer()
_LISTS = ("maps", "starters", "house_bots")
_OPTION_KEYS = ("name", "type", "default", "description", "minimum", "maximum", "choices")
Games = Annotated[list[str], typer.Argument(metavar="GAME", help="One that `ringside games` lists, or a whole family.")]


@command.callback(invoke_without_command=True)
def show(context: typer.Context, json: Json = False) -> None:
    """List the games, or show, install or check one.

    Examples:
    ringside games
    """
    if context.invoked_subcommand:
        return
    games = [_described(game) for game in installed_games()]
    families: list[dict[str, Any]] = [
        {"slug": family.slug, "title": family.title, "games": [f"{family.slug}/{name}" for name in members_of(family)]}
        for family in installed_families()
    ]
    runtimes = {game.slug: _runtime_of(game) for game in games_to_announce()}
    for family in families:
        family["runtime"] = runtimes.get(family["slug"])
    if json:
        print_json({"games": games, "families": families})
        return
    for game in games:
        if "/" not in game["slug"]:
            say("\n".join([_heading(game), *_details(game), ""]))
    for family in families:
        say("\n".join([*_family_lines(family, games), ""]))
    say("For one game's house bots and options: ringside games show GAME")
    say("To add your own: ringside new game my-game")


@command.command("show")
def show_one(game: GameName, json: Json = False) -> None:
    """Show one game's maps, starters, house bots and options.

    Examples:
    ringside games show {game}
    """
    described = _described(find_game(game))
    if json:
        print_json(described)
        return
    say("\n".join([_heading(described), *_details(described)]))
    if described["options"]:
        say("\nOptions, for --option KEY=VALUE:")
    for option in described["options"]:
        choices = f"One of: {', '.join(map(as_text, option['choices']))}." if option["choices"] else ""
        setting = f"{option['name']}={as_text(option['default']) or '(not set)'}"
        say(_indented(f"{setting}  {option['description']} {choices}"))


def _heading(game: dict[str, Any]) -> str:
    teams = ", in teams" if game["scoring"] == "teams" else ""
    return f"{game['slug']}: {game['title']}, for {counts_in_words(game['seat_counts'])}{teams}"


def _details(game: dict[str, Any]) -> list[str]:
    lists = [f"{key.replace('_', ' ').capitalize()}: {', '.join(game[key])}" for key in _LISTS if game[key]]
    return [_indented(line) for line in (game["summary"], game["problem"], _runtime_line(game), *lists) if line]


def _family_lines(family: dict[str, Any], games: list[dict[str, Any]]) -> Iterator[str]:
    featured = {game["slug"]: game for game in games if game["slug"] in family["games"]}
    yield f"{family['slug']}/NAME: {family['title']}, a family of {counted(len(family['games']), 'game')}"
    if line := _runtime_line(family):
        yield _indented(line)
    yield from (_indented(_heading(game)) for game in featured.values())
    if rest := [slug.partition("/")[2] for slug in family["games"] if slug not in featured]:
        yield _indented(f"{'And' if featured else 'Names'}: {', '.join(rest)}")


def _indented(line: str) -> str:
    return textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _described(game: Game) -> dict[str, Any]:
    try:
        engine = game.engine.version() if game.engine else None
        problem = None
    except MissingEngine as missing:
        engine = None
        problem = str(missing)
    return {
        **{key: getattr(game, key) for key in ("slug", "title", "summary", "min_seats", "max_seats")},
        "seat_counts": list(game.allowed_seats),
        "scoring": game.scoring_for(game.usual_seats),
        "maps": [each.name for each in game.maps()],
        "starters": list(game.starters),
        "house_bots": list(game.house_bots),
        "options": [{key: getattr(option, key) for key in _OPTION_KEYS} for option in game.options],
        "engine": engine,
        "problem": problem,
        "runtime": _runtime_of(game),
    }


def _runtime_of(game: Game) -> dict[str, Any] | None:
    if (pin := game.runtime) is None:
        return None
    return {"id": pin.id, "summary": pin.summary, "download_mb": pin.download_mb, "installed": bool(store.find(pin))}


def _runtime_line(game: dict[str, Any]) -> str:
    if (runtime := game["runtime"]) is None:
        return ""
    if runtime["installed"]:
        return f"Installed: {runtime['summary']}"
    command = f"ringside games install {game['slug'].partition('/')[0]}"
    return f"Not installed. `{command}` fetches {runtime['summary']} ({runtime['download_mb']} MB)."


@command.command()
def install(games: Games) -> None:
    """Fetch what games need in order to play.

    It needs no root, and a running site or worker picks it up.

    Examples:
    ringside games install {game}
    """
    from ringside.local.build_host import local_build_host
    from workers.building.packages.game_runtimes import compile_runtime

    found = [_named(name) for name in games]
    for game in found:
        if game.runtime is None:
            typer.echo(_needs_no_runtime(game))
            continue
        was_there = store.find(game.runtime)
        if not (was_there or game.runtime.is_portable):
            check_c_library()
        [runtime] = store.install([game.runtime], remark)
        # A site's machine, or an image that is being built, may have no sandbox. A worker then compiles it.
        if sys.platform == "linux" and (shutil.which("bwrap") or os.environ.get("RINGSIDE_BWRAP")):
            with suppress(HostFailure):
                compile_runtime(local_build_host(), runtime, remark)
        verb = "was already" if was_there else "is"
        typer.echo(f"{game.title} {verb} installed: {runtime.summary}, in {runtime.folder}")


@command.command()
def remove(games: Games) -> None:
    """Delete what `games install` fetched.

    Examples:
    ringside games remove {game}
    """
    for game in [_named(name) for name in games]:
        runtimes = [one for one in store.installed() if game.runtime and one.name == game.runtime.name]
        for runtime in runtimes:
            store.remove(runtime, remark)
            typer.echo(f"Removed {runtime.id}.")
        if not runtimes:
            typer.echo(f"{game.title} has nothing installed.")


def _named(name: str) -> Game:
    return game_to_install(name) if installed_family(name.strip().lower()) else find_game(name)


def _needs_no_runtime(game: Game) -> str:
    try:
        if game.engine:
            game.engine.version()
    except MissingEngine as missing:
        raise InputError(f"Ringside does not fetch the engine of {game.title}. {missing}") from None
    return f"{game.title} needs nothing installed."


@command.command()
def check(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            help="A folder with a game.toml, or one that `ringside games` lists.",
            show_default="this folder",
        ),
    ] = ".",
    json: Json = False,
) -> None:
    """Test a game of your own, and say what is wrong.

    It builds the game's bots, plays its maps, and tries it with broken bots.

    Examples:
    ringside games check my-game
    """
    from ringside.local.build_host import local_build_host
    from ringside.local.game_checks import check_game
    from workers.local import ensure_runtime

    found = find_game(game)
    build_host = local_build_host()
    ensure_runtime(build_host, found, remark)
    findings = []
    for finding in check_game(build_host, found):
        findings.append(finding)
        say_finding(finding.level, finding.text, err=json)
    problems = sum(finding.level == "problem" for finding in findings)
    if json:
        print_json({"game": found.slug, "ok": not problems, "findings": list(map(asdict, findings))})
    if problems:
        raise InputError(f"{found.title} has {counted(problems, 'problem')}.")
    typer.echo(f"{found.title} is ready to host.", err=json)
