"""`ringside worker`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from games.errors import InputError
from ringside.cli.options import Slots
from ringside.config import environment


def command(
    server: Annotated[
        str | None, typer.Option("--server", "--site", metavar="URL", help="The site. Or set RINGSIDE_SERVER.")
    ] = None,
    broker: Annotated[str | None, typer.Option(metavar="URL", help="Its Redis. Or set RINGSIDE_BROKER_URL.")] = None,
    token: Annotated[
        str | None,
        typer.Option("--token", metavar="TOKEN", help="From the operations page. Or set RINGSIDE_WORKER_TOKEN."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What the site calls it.", show_default="the host's name"),
    ] = None,
    slots: Slots = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For bots' files.", show_default="~/.cache/ringside/worker")
    ] = None,
) -> None:
    """Build and play for a site.

    SIGTERM or Ctrl-C finishes the running matches, then stops. The site's operations page has the whole command.

    Examples:
    ringside worker --server https://bots.example.org --broker redis://… --token …
    """
    from ringside.local.build_host import bubblewrap
    from workers.sandbox.host import NoSandbox

    server = _required(server, "--server", "RINGSIDE_SERVER")
    broker = _required(broker, "--broker", "RINGSIDE_BROKER_URL")
    token = _required(token, "--token", "RINGSIDE_WORKER_TOKEN")
    if not (bwrap := bubblewrap()):
        raise NoSandbox("A worker needs Linux, for its sandbox.")
    options = {"server": server, "name": name, "slots": slots or environment.text("RINGSIDE_SLOTS"), "cache": cache}
    arguments = [f"--{option}={value}" for option, value in options.items() if value]
    variables = {"RINGSIDE_BROKER_URL": broker, "RINGSIDE_WORKER_TOKEN": token, "RINGSIDE_BWRAP": bwrap}
    # Starting afresh sheds the command line's imports, and takes the secrets out of the process list.
    python = [sys.executable, "-P", "-m", "workers", "--verbose"]
    os.execve(sys.executable, [*python, *arguments], {**os.environ, **variables})


def _required(given: str | None, option: str, variable: str) -> str:
    if not (value := (given or environment.text(variable)).strip()):
        raise InputError(f"Give {option}, or set {variable}. The site's operations page has the whole command.")
    return value
