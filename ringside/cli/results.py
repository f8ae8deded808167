"""`ringside results`."""

from typing import Annotated

import typer

from ringside.cli.options import Data, Json, Slug, print_json, start_django


def command(
    slug: Slug,
    stage: Annotated[int | None, typer.Option(min=1, help="The stage's number.", show_default="the last begun")] = None,
    json: Json = False,
    data: Data = None,
) -> None:
    """Print a competition's standings.

    They are read from the data folder, whether or not Ringside is running.

    Examples:
    ringside results spring-cup --json
    """
    start_django(data)
    from ringside.competition_files.results import print_table, results_of

    (print_json if json else print_table)(results_of(slug, stage))
