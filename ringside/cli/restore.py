"""`ringside restore`."""

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated

import typer

from games.errors import HostFailure, InputError
from games.plurals import counted
from ringside.cli.options import Data, choose_data, start_django
from ringside.config import data_folder


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Made by `ringside backup`, or - for standard input.")],
    data: Data = None,
) -> None:
    """Load a backup into an empty site that is not running.

    It may use another kind of database or file store.

    Examples:
    ringside restore site.tar --data new-folder
    """
    from ringside.stack.claims import claim_folder

    if file == Path("-") and sys.stdin.isatty():
        raise InputError("Send the backup in from a file: ringside restore - < site.tar")
    with ExitStack() as held:
        try:
            stream: IO[bytes] = sys.stdin.buffer if file == Path("-") else held.enter_context(file.open("rb"))
        except OSError as error:
            raise InputError(f"{file} cannot be read: {error.strerror}.") from None
        folder = data_folder.create(choose_data(data))
        held.enter_context(claim_folder(folder))
        if not stream.seekable():
            pipe = stream
            stream = held.enter_context(tempfile.TemporaryFile(dir=folder))
            shutil.copyfileobj(pipe, stream)
        start_django(data)
        from django.db import DatabaseError

        from ringside.backup import archive

        try:
            contents = archive.restore(stream, "Standard input" if file == Path("-") else str(file))
        except (OSError, DatabaseError) as error:
            raise HostFailure(f"The restore did not finish: {error}. The same command can be run again.") from None
    typer.echo(f"Restored the database and {counted(contents.files, 'file')}, as they were at {contents.made_at}.")
