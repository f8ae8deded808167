"""What commands share: their common options, and the way into a data folder."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ringside.config import data_folder

Data = Annotated[
    Path | None,
    typer.Option(
        "--data", envvar="RINGSIDE_DATA", metavar="DIR", help="The data folder.", show_default="~/.local/share/ringside"
    ),
]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on. 0.0.0.0 lets other machines in.")
]
Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The competition, as it is spelt in its address.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else, on standard output.")]
Slots = Annotated[
    int | None, typer.Option("--slots", min=1, max=4096, help="Matches played at once.", show_default="one a core")
]


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document))


def choose_data(data: Path | None) -> Path:
    """Make this the data folder of this process and its children."""
    if data is not None:
        os.environ["RINGSIDE_DATA"] = str(data.expanduser().resolve())
    return data_folder.locate()


def start_django(data: Path | None, migrate: bool = True) -> None:
    """Set Django up on this data folder. Import reads, commands and models only afterwards."""
    import django
    from django.conf import settings

    from ringside.config import database

    choose_data(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "ringside.settings"
    django.setup()
    if migrate:
        database.migrate()
        if settings.S3_BUCKET:
            from ringside.config.bucket import check_bucket

            check_bucket()
