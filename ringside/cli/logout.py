"""`ringside logout`."""

import typer

from games.errors import InputError
from ringside.remote.options import SiteAddress


def command(site: SiteAddress = None) -> None:
    """Forget the token that login saved.

    Examples:
    ringside logout --site https://bots.example.org
    """
    from ringside.remote import credentials

    logins = credentials.load()
    if not (site or logins.current):
        others = f" Name one with --site: {', '.join(logins.tokens)}." if logins.tokens else ""
        raise InputError(f"There is no current login.{others}")
    address = credentials.site_address(site)
    if logins.tokens.pop(address, None) is None:
        raise InputError(f"No token is saved for {address}.")
    if logins.current == address:
        logins.current = ""
    credentials.save(logins)
    typer.echo(f"Forgot the token for {address}. It works until you revoke it at {address}/accounts/tokens/.")
