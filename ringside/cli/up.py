"""`ringside up`."""

import time
from contextlib import suppress
from typing import Annotated

import typer

from ringside.cli.options import Data, Host, Slots, choose_data, start_django


def command(
    demo: Annotated[bool, typer.Option("--demo", help="Play a tournament of house bots.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The site's port. 0 takes any free one.")] = 8000,
    host: Host = "127.0.0.1",
    slots: Slots = None,
    broker_port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="Open Redis on this port, with a password, to workers on other machines."),
    ] = None,
    data: Data = None,
) -> None:
    """Start Redis, the site, the coordinator and a worker.

    Ctrl-C stops them; starting again resumes.

    Examples:
    ringside up --demo --port 9000
    """
    from ringside.stack.running import claimed
    from ringside.stack.supervisor import apart

    with suppress(KeyboardInterrupt), claimed(choose_data(data), host, port) as stack:
        if broker_port:
            stack.open_broker(host, broker_port)
        token, welcome = apart(lambda: _prepare(demo))
        stack.start(slots, token)
        stack.await_site()
        typer.echo(f"{welcome}\n\nData is kept in {stack.folder}. Ctrl-C stops everything.")
        while True:
            stack.supervisor.revive()
            time.sleep(0.5)


def _prepare(demo: bool) -> tuple[str, str]:
    """Get the database ready. Returns the worker's token, and what to tell the user."""
    start_django(None)
    from django.conf import settings
    from django.db import connection

    from ringside.stack.first_start import invitation
    from ringside.stack.running import worker_token

    lines = [f"Ringside is at {settings.SITE_URL}"]
    if demo:
        from ringside.competition_files.demo import SECOND_FILE, start_demo

        # The front page leads with the newer one.
        second = start_demo(SECOND_FILE)
        lines.append(f"Watch the demo at {settings.SITE_URL}/c/{start_demo()}/")
        lines.append(f"Another game is being played at {settings.SITE_URL}/c/{second}/")
    if invited := invitation():
        lines += ["", invited]
    token = worker_token()
    connection.close()
    return token, "\n".join(lines)
