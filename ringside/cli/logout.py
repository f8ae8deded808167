"""`ringside logout`."""

import typer

from games.interface import InputError
from ringside.remote.options import SiteAddress


def command(site: SiteAddress = None) -> None:
    """Forget the token that login saved.

    Example: ringside logout --site https://bots.example.org
    """
    from ringside.remote import credentials

    address, logins = credentials.site_address(site), credentials.load()
    if logins.tokens.pop(address, None) is None:
        raise InputError(f"No token is saved for {address}.")
    if logins.current == address:
        logins.current = ""
    credentials.save(logins)
    typer.echo(f"Forgot the token for {address}. It works until you revoke it at {address}/accounts/tokens/.")
