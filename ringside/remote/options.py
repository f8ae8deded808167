"""Options of the commands that talk to a site."""

from typing import Annotated

import typer

SiteAddress = Annotated[
    str | None,
    typer.Option("--site", envvar="RINGSIDE_SITE", metavar="URL", help="The site.", show_default="the last login"),
]
