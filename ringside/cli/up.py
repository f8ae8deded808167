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
    data: Data = None,
) -> None:
    """Start Redis, the site, the coordinator and a worker. Ctrl-C stops them; starting again resumes."""
    from ringside.stack.running import claimed

    with suppress(KeyboardInterrupt), claimed(choose_data(data), host, port) as stack:
        start_django(data)
        from django.conf import settings
        from django.urls import reverse

        from orchestrator.commands.accounts import first_organiser_link

        stack.start(slots)
        lines = [f"Ringside is at {settings.SITE_URL}"]
        if demo:
            from ringside.competitions.demo import start_demo

            lines.append(f"Watch the demo at {settings.SITE_URL}{reverse('competition', args=[start_demo()])}")
        if link := first_organiser_link():
            lines += [
                "",
                "To become the first organiser, open this link. It works once:",
                f"  {settings.SITE_URL}{link}",
            ]
        stack.await_site()
        typer.echo("\n".join([*lines, "", f"Data is kept in {stack.folder}. Ctrl-C stops everything."]))
        while True:
            stack.supervisor.revive()
            time.sleep(0.5)
