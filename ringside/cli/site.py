"""`ringside site`."""

import os
import resource
import signal
import socket
from contextlib import suppress
from typing import Annotated

import typer

from ringside.cli.options import Data, Host, start_django
from ringside.config import environment


def command(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The site's port.")] = 8000,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
    data: Data = None,
) -> None:
    """Serve the site alone, as one part of a deployment.

    Examples:
    ringside site --host 0.0.0.0 --port 8000
    """
    import uvicorn

    from ringside.stack.claims import claim_port
    from ringside.web.server import Server

    listener = claim_port(host, port) if fd is None else socket.socket(fileno=fd)
    if not environment.text("RINGSIDE_SITE_URL"):
        os.environ["RINGSIDE_SITE_URL"] = f"http://localhost:{listener.getsockname()[1]}"
    start_django(data, migrate=fd is None)
    if fd is None:
        from ringside.stack.first_start import prepare

        typer.echo(prepare())
    # The usual soft limit, 1,024, would be the most spectators that a site could have.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower limit of its own.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    config = uvicorn.Config(
        "ringside.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        # Compressing each message anew for every socket costs three times the rest of a broadcast.
        ws_per_message_deflate=False,
        ws_max_size=64 * 1024,
        forwarded_allow_ips=environment.words("RINGSIDE_TRUSTED_PROXIES") or ["127.0.0.1", "::1"],
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    # Once it has shut down, uvicorn raises the signal again. A normal exit would wait for requests that it gave up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    Server(config).run([listener])
