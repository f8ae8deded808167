"""`ringside export`."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from games.errors import HostFailure, InputError
from ringside.cli.options import Data, Json, Slug, print_json, start_django


def command(
    slug: Slug,
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="A new or empty folder.", show_default="the slug")
    ] = None,
    json: Json = False,
    data: Data = None,
) -> None:
    """Write a competition as a static site.

    It has the tables, charts, playable replays and CSV.

    Examples:
    ringside export spring-cup public/2026
    """
    start_django(data)
    from dashboard.export import site_files
    from orchestrator.access import SYSTEM
    from orchestrator.errors import NotFound
    from orchestrator.reads.competitions import header
    from orchestrator.reads.exports import spectator_of
    from orchestrator.reads.progress import finished_matches
    from ringside.competition_files.results import no_competition

    try:
        spectator = spectator_of(SYSTEM, slug)
    except NotFound:
        raise no_competition(slug) from None
    folder = (folder or Path(slug)).resolve()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} is already there, and nothing was changed. Name a new or empty folder.")
    if header(spectator, slug).state != "finished":
        typer.echo(
            f"{slug} has not finished, or has rounds still to release: this is how it stands in public.", err=True
        )
    matches = finished_matches(spectator, slug)
    written = _write(site_files(SYSTEM, slug), folder, matches)
    if json:
        print_json({"competition": slug, "folder": str(folder), "files": written, "matches": matches})
    else:
        typer.echo(f"Wrote {written:,} files to {folder}. Open its index.html, or put it on any static host.")


def _write(files: Iterable[tuple[str, bytes]], folder: Path, matches: int) -> int:
    """The folder appears whole or not at all."""
    from dashboard.export import is_match_page

    partial = folder.with_name(f".{folder.name}.{token_hex(4)}")
    written = 0
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Matches", total=matches)
            for name, content in files:
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(content)
                written += 1
                progress.advance(task, is_match_page(name))
        if folder.is_dir():
            for made in partial.iterdir():
                shutil.move(made, folder)
        else:
            partial.rename(folder)
    except (PermissionError, NotADirectoryError) as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    except OSError as error:
        raise HostFailure(f"{folder} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return written
