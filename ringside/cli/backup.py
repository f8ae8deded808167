"""`ringside backup`."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from games.errors import HostFailure, InputError
from games.plurals import counted
from ringside.cli.options import Data, choose_data, start_django
from ringside.config import environment

LISTED = 20


def command(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="A new .tar or .tar.gz file, or - for standard output.",
            show_default="named by the time",
        ),
    ] = None,
    data: Data = None,
) -> None:
    """Save the database and every stored file in one archive.

    The site may be running.

    Examples:
    ringside backup site.tar
    """
    folder = choose_data(data)
    if not environment.text("DATABASE_URL") and not (folder / "ringside.sqlite3").exists():
        raise InputError(f"There is no site in {folder} to back up. Name its data folder with --data.")
    start_django(data, migrate=False)
    from django.db import DatabaseError, connection
    from django.utils import timezone

    from ringside.backup import archive
    from ringside.config import database

    database.check()
    if not connection.introspection.table_names():
        raise InputError("There is no site to back up: the database is empty.")
    if file == Path("-"):
        if sys.stdout.isatty():
            raise InputError("A backup is not text. Send it to a file: ringside backup - > site.tar")
        try:
            contents = archive.write(sys.stdout.buffer, compress=False)
            sys.stdout.buffer.flush()
        except (OSError, DatabaseError) as error:
            raise HostFailure(f"The backup is not whole: {error}.") from None
        typer.echo(f"Saved the database and {counted(contents.files, 'file')}.", err=True)
        _warn_of(contents.missing)
        return
    if file is None or file.is_dir():
        file = Path(file or ".", f"ringside-{timezone.now():%Y%m%d-%H%M%S}.tar")
    if os.path.lexists(file):
        raise InputError(f"{file} exists already, and a backup replaces nothing. Choose another name.")
    try:
        # It gets its name only when it is whole. Only its owner can read it: it holds source code and password hashes.
        descriptor, partial = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    try:
        with open(descriptor, "wb") as stream:
            contents = archive.write(stream, compress=file.suffix.lower() in (".gz", ".tgz"))
            stream.flush()
            os.fsync(descriptor)
        os.replace(partial, file)
    except (OSError, DatabaseError) as error:
        raise HostFailure(f"The backup was not made: {error}.") from None
    finally:
        Path(partial).unlink(missing_ok=True)
    typer.echo(
        f"Saved the database and {counted(contents.files, 'file')} in {file} ({file.stat().st_size / 2**20:,.1f} MB)."
    )
    _warn_of(contents.missing)


def _warn_of(missing: Sequence[str]) -> None:
    if missing:
        typer.echo(
            f"Warning: the site's store has lost {counted(len(missing), 'file')}, so the backup lacks:", err=True
        )
    for what in missing[:LISTED]:
        typer.echo(f"  {what}", err=True)
    if len(missing) > LISTED:
        typer.echo(f"  and {len(missing) - LISTED:,} more", err=True)
