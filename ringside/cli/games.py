"""`ringside games`, and `ringside games check`."""

import textwrap
from dataclasses import asdict
from typing import Annotated, Any

import typer

from games.errors import InputError, MissingEngine
from games.interface import Game
from games.matches.seat_counts import counts_in_words
from games.plurals import counted
from games.registry import find_game, installed_families, installed_games, members_of
from ringside.cli.options import Json, print_json

command = typer.Typer()


@command.callback(invoke_without_command=True)
def show(context: typer.Context, json: Json = False) -> None:
    """List the games, with their maps, starters and house bots. `ringside games check FOLDER` tests your own."""
    if context.invoked_subcommand:
        return
    games = [_described(game) for game in installed_games()]
    families = [
        {"slug": family.slug, "title": family.title, "games": [f"{family.slug}/{name}" for name in members_of(family)]}
        for family in installed_families()
    ]
    if json:
        print_json({"games": games, "families": families})
        return
    for game in games:
        teams = ", in teams" if game["scoring"] == "teams" else ""
        typer.echo(f"{game['slug']}: {game['title']}, for {counts_in_words(game['seat_counts'])}{teams}")
        lists = [f"{key.replace('_', ' ').capitalize()}: {', '.join(game[key])}" for key in _LISTS if game[key]]
        for line in filter(None, [game["summary"], game["problem"], *lists]):
            typer.echo(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False))
        typer.echo()
    for family in families:
        typer.echo(f"{family['slug']}/NAME: {family['title']}, a family of {counted(len(family['games']), 'game')}")
        names = ", ".join(slug.partition("/")[2] for slug in family["games"])
        typer.echo(
            textwrap.fill(names, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False) + "\n"
        )
    typer.echo("To add your own: ringside new game my-game")


_LISTS = ("maps", "starters", "house_bots")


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
        "engine": engine,
        "problem": problem,
    }


@command.command()
def check(
    game: Annotated[str, typer.Argument(help="A folder with a game.toml, or an installed game.")] = ".",
    json: Json = False,
) -> None:
    """Build a game's bots, play its maps, try it with broken bots, and say what is wrong."""
    from ringside.local.build_host import local_build_host
    from ringside.local.game_checks import check_game
    from workers.local import ensure_runtime
    from workers.logs import printable

    found = find_game(game)
    build_host = local_build_host()
    ensure_runtime(build_host, found, lambda line: typer.echo(line, err=True))
    findings = []
    for finding in check_game(build_host, found):
        findings.append(finding)
        typer.echo(printable(f"{finding.level:8} {finding.text}".replace("\n", "\n" + " " * 9)), err=json)
    problems = sum(finding.level == "problem" for finding in findings)
    if json:
        print_json({"game": found.slug, "ok": not problems, "findings": list(map(asdict, findings))})
    if problems:
        raise InputError(f"{found.title} has {counted(problems, 'problem')}.")
    typer.echo(f"{found.title} is ready to host.", err=json)
