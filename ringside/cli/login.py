"""`ringside login`."""

import sys
from typing import Annotated
from urllib.parse import urlsplit

import typer

from games.errors import InputError
from ringside.cli.output import say


def command(
    site: Annotated[
        str | None,
        typer.Argument(envvar="RINGSIDE_SITE", metavar="URL", help="The site.", show_default="the last login"),
    ] = None,
    site_option: Annotated[
        str | None, typer.Option("--site", metavar="URL", help="The same, as other commands take it.")
    ] = None,
) -> None:
    """Save a personal token for a site, for submit and download.

    It asks for the token, or reads it from standard input. In CI, set RINGSIDE_SITE and RINGSIDE_TOKEN instead.

    Examples:
    ringside login https://bots.example.org
    """
    from games.text import decode_text
    from ringside.remote import credentials
    from ringside.remote.client import Site

    address = credentials.site_address(site_option or site)
    logins = credentials.load()
    if address.startswith("http:") and urlsplit(address).hostname not in credentials.LOOPBACK:
        typer.echo("This site does not use https, so anyone on the way there can read the token.", err=True)
    if sys.stdin.isatty():
        typer.echo(f"Make a token at {address}/accounts/tokens/ and paste it here.", err=True)
        token = typer.prompt("Token", hide_input=True, err=True)
    else:
        token = decode_text(sys.stdin.buffer.read(4096), "The token")
    if not (token := credentials.checked(token)):
        raise InputError(f"No token was given. Make one at {address}/accounts/tokens/.")
    username = Site(address, token).get("me")["username"]
    logins.current = address
    logins.tokens[address] = token
    credentials.save(logins)
    say(f"Logged in to {address} as {username}. The token is in {credentials.file()}.")
