"""`ringside submit`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from games.errors import InputError
from ringside.cli.options import Json, print_json
from ringside.cli.output import remark
from ringside.remote.options import SiteAddress

if TYPE_CHECKING:
    from ringside.remote.client import Site


def command(
    folder: Annotated[str, typer.Argument(metavar="BOT", help="A folder, an archive or one source file.")],
    competition: Annotated[str | None, typer.Option(metavar="SLUG", help="Enter it in this competition.")] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="A new name, or one of your bots.", show_default="the folder's"),
    ] = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="Needed only for a new bot that enters no competition.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="S", help="Seconds to wait for the build and the trial game.")
    ] = 900,
    site: SiteAddress = None,
    json: Json = False,
) -> None:
    """Upload a bot, or a new version of it, to a site.

    It follows the build and the trial game.
    It exits with 2 if it does not build, or has a fault in the trial game. The last good version then plays on.

    Examples:
    ringside submit my-bot --competition spring-cup
    RINGSIDE_SITE=https://bots.example.org RINGSIDE_TOKEN=… ringside submit . --name my-bot
    """
    from ringside.remote import client, submitting
    from workers.building import packing
    from workers.contract import Limits
    from workers.logs import printable

    if folder.lower().startswith(packing.HOUSE):
        raise InputError("House bots are on the site already. Submit a folder, an archive or a source file.")
    remote = client.connect(site)
    # The site holds an upload to its competition's limits; packing only refuses what none would take.
    widest = Limits(upload_mb=500, unpacked_mb=4096, upload_files=100_000)
    upload = packing.read_upload(folder, limits=widest)
    name = " ".join((name or upload.name).split())
    event = client.competition_on(remote, competition) if competition else None
    if event and game and game.lower() != event["game"]:
        raise InputError(printable(f"{event['name']} is for {event['game']}, not {game}."))
    game = event["game"] if event else game and game.lower()
    bot = remote.own_bot(name, game)
    form = {"competition": event["slug"], "enter": "true"} if event else {}
    if bot is None:
        form |= {"name": name, "game": game or _only_game(remote)}
    path = ("bots", bot["id"], "versions") if bot else ("bots",)
    receipt = remote.json(remote.call("POST", *path, data=form, files={"file": (upload.filename, upload.content)}))
    name = bot["name"] if bot else name
    title = f"{name} version {receipt['number']}"
    remark(f"Uploaded {title}, {len(upload.content):,} bytes{'' if bot else ', as a new bot'}: {receipt['url']}")
    if event:
        if refusal := submitting.entry_refusal(remote, event["slug"], receipt):
            pins = submitting.pinned_otherwise(remote, receipt["bot_id"], receipt["number"])
            raise InputError(printable(" ".join([f"It was uploaded, but not entered: {refusal}", *pins])))
        remark(f"Entered in {event['name']}.")

    version = submitting.follow(remote, receipt["bot_id"], receipt["number"], timeout, remark)
    trial = submitting.trial_of(remote, version)
    for line in submitting.trial_lines(trial) if trial else ():
        remark(line)
    pins = submitting.pinned_otherwise(remote, receipt["bot_id"], receipt["number"])
    penalties = submitting.late_penalties(remote, receipt["bot_id"]) if version["is_current"] else []
    for line in [*pins, *penalties]:
        remark(line)
    problem = _problem(title, version, trial)
    if json:
        facts = {
            key: version[key] for key in ("state", "language", "sha256", "received_at", "error", "url", "is_current")
        }
        print_json({"bot": name, "bot_id": receipt["bot_id"], "version": receipt["number"], **facts, "trial": trial})
    if problem:
        raise InputError(printable(problem))
    if not json:
        typer.echo(
            printable(f"{title} is ready, and plays wherever no other is pinned." if pins else f"{title} is ready.")
        )


def _only_game(site: "Site") -> str:
    games = [game["slug"] for game in site.get("games")]
    if len(games) != 1:
        raise InputError(f"This is a new bot. Give --competition, or --game with one of: {', '.join(games)}.")
    return games[0]


def _problem(title: str, version: dict[str, Any], trial: dict[str, Any] | None) -> str:
    if version["state"] == "failed":
        return f"{title} failed. {version['error']}"
    if trial and trial["fault"] and not version["is_current"]:
        return (
            f"{title} does not replace the last good version: in its trial game it {trial['detail']}. "
            f"To play it anyway, choose it at {version['url']}"
        )
    if trial and trial["fault"]:
        return f"{title} is accepted and will play, but in its trial game it {trial['detail']}."
    return ""
