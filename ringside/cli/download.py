"""`ringside download`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from games.errors import InputError
from games.matches.names import handle_for
from games.plurals import counted
from ringside.cli.options import Json, Slug, print_json
from ringside.cli.output import say
from ringside.remote.options import SiteAddress

if TYPE_CHECKING:
    from ringside.remote.client import Site
    from ringside.remote.downloads import Wanted

command = typer.Typer(no_args_is_help=True, help="Download replays, records and learning data from a site.")

MatchName = Annotated[str, typer.Argument(metavar="MATCH", help="A match's id, or the address of its page.")]
Bot = Annotated[str | None, typer.Option("--bot", metavar="NAME", help="Only this bot's matches.")]
Losses = Annotated[bool, typer.Option("--losses", help="Only those in which --bot did not come first.")]
Stage = Annotated[int | None, typer.Option("--stage", min=1, help="Only this stage's matches.")]


def _to(default: str) -> object:
    return typer.Option("--to", metavar="DIR", help="The folder to save in.", show_default=default)


To = Annotated[Path, _to("this one")]


@command.command()
def replay(match: MatchName, to: To = Path(), site: SiteAddress = None, json: Json = False) -> None:
    """Save one match's replay.

    Examples:
    ringside download replay https://bots.example.org/m/5kq2hx7bn4wd3a/
    """
    from ringside.remote import downloads

    path = _save_one("replay", downloads.save_replay, site, match, to)
    _report(json, {"file": str(path)}, f"Saved {path}. Open it with: ringside watch {path}")


@command.command()
def replays(
    competition: Slug,
    bot: Bot = None,
    losses: Losses = False,
    stage: Stage = None,
    to: Annotated[Path | None, _to("SLUG-replays")] = None,
    site: SiteAddress = None,
    json: Json = False,
) -> None:
    """Save a competition's replays.

    Run again, it fetches only what is new or has been played again.

    Examples:
    ringside download replays spring-cup --bot my-bot --losses
    """
    from ringside.remote import downloads

    remote, slug, wanted = _selection(site, competition, bot, losses, stage)
    to = to or Path(f"{handle_for(slug)}-replays")
    _report_mirror(json, "replay", to, *downloads.mirror_replays(remote, slug, to, wanted))


@command.command()
def record(match: MatchName, to: To = Path(), site: SiteAddress = None, json: Json = False) -> None:
    """Save the game's own record of one match, such as its PGN.

    Examples:
    ringside download record https://bots.example.org/m/5kq2hx7bn4wd3a/
    """
    from ringside.remote import downloads

    path = _save_one("record", downloads.save_record, site, match, to)
    _report(json, {"file": str(path)}, f"Saved {path}.")


@command.command()
def records(
    competition: Slug,
    bot: Bot = None,
    losses: Losses = False,
    stage: Stage = None,
    to: Annotated[Path | None, _to("SLUG-records")] = None,
    joined: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save them all as this one file, if the game's format allows.")
    ] = None,
    site: SiteAddress = None,
    json: Json = False,
) -> None:
    """Save the game's own record of each of a competition's matches.

    Run again, it fetches only what is new or has been played again.

    Examples:
    ringside download records spring-cup --joined spring-cup.pgn
    """
    from ringside.remote import downloads

    if joined and (bot or to):
        raise InputError("--joined saves a whole stage or competition as one file, so leave out --bot and --to.")
    remote, slug, wanted = _selection(site, competition, bot, losses, stage)
    if joined:
        size = downloads.save_joined_records(remote, slug, stage, joined)
        _report(json, {"file": str(joined), "bytes": size}, f"Saved {joined} ({counted(size, 'byte')}).")
        return
    to = to or Path(f"{handle_for(slug)}-records")
    _report_mirror(json, "record", to, *downloads.mirror_records(remote, slug, to, wanted))


@command.command()
def learning(
    bot: Annotated[str, typer.Argument(metavar="NAME", help="The name or id of one of your bots.")],
    competition: Annotated[
        str | None, typer.Option(metavar="SLUG", help="The competition.", show_default="its latest")
    ] = None,
    stage: Annotated[int | None, typer.Option(min=1, help="The stage's number.", show_default="its latest")] = None,
    round_: Annotated[
        int | None, typer.Option("--round", min=1, help="What it read in this round.", show_default="its latest")
    ] = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="Needed only if two of your bots share the name.")
    ] = None,
    to: Annotated[Path, _to("learning")] = Path("learning"),
    force: Annotated[bool, typer.Option("--force", help="Replace what DIR/NAME holds.")] = False,
    site: SiteAddress = None,
    json: Json = False,
) -> None:
    """Save a bot's learning data.

    It goes in DIR/NAME, where `ringside play --learning DIR` finds it.

    Examples:
    ringside download learning my-bot --competition spring-cup --round 12
    """
    from ringside.remote import client, downloads

    remote = client.connect(site)
    found = remote.own_bot(bot, game)
    if found is None:
        raise InputError(f"You have no bot called {bot} on {remote.address}.")
    place = downloads.learning_place(remote, found, competition, stage, round_)
    folder = to / handle_for(found["name"])
    files = downloads.save_learning(remote, found["id"], place, folder, force)
    what = "round {round} of {competition}, stage {stage}".format(**place) if place else "its starting data"
    text = f"Saved {counted(files, 'file')} in {folder}, from {what}."
    _report(json, {"folder": str(folder), "files": files, **place}, text)


def _save_one(kind: str, save: Callable[["Site", str, Path], Path], site: str | None, match: str, to: Path) -> Path:
    from ringside.remote import client

    remote, match = _site_and_match(site, match)
    try:
        return save(remote, match, to)
    except client.Missing:
        raise InputError(f"{remote.address} has no {kind} of a match {match!r} that you can see.") from None


def _selection(
    site: str | None, competition: str, bot: str | None, losses: bool, stage: int | None
) -> tuple["Site", str, "Wanted"]:
    """The site, the competition's slug, and which of its matches are wanted."""
    from ringside.remote import client, downloads

    if losses and not bot:
        raise InputError("--losses needs --bot, to say whose.")
    remote = client.connect(site)
    event = client.competition_on(remote, competition)
    if stage and stage > len(event["stages"]):
        raise InputError(f"{event['slug']} has no stage {stage}.")
    bot_id = downloads.entrant_named(remote, event, bot) if bot else ""
    return remote, event["slug"], downloads.Wanted(bot_id, losses, stage)


def _site_and_match(site: str | None, match: str) -> tuple["Site", str]:
    from urllib.parse import urlsplit

    from ringside.remote import client

    if "://" not in match:
        return client.connect(site), match
    if not (named := re.match(r"/(?:m|api/v1/matches)/([^/]+)", urlsplit(match).path)):
        raise InputError(f"{match!r} is not the address of a match. It should look like https://SITE/m/ID/.")
    return client.connect(match), named[1]


def _report_mirror(json: bool, kind: str, folder: Path, saved: int, removed: int) -> None:
    text = f"Saved {counted(saved, f'new {kind}')} in {folder}."
    if removed:
        text += f" Removed {removed:,} whose results were taken back."
    _report(json, {"folder": str(folder), "saved": saved, "removed": removed}, text)


def _report(json: bool, document: dict[str, object], text: str) -> None:
    if json:
        print_json(document)
    else:
        say(text)
