"""`ringside results`."""

from typing import Annotated

import typer

from ringside.cli.options import Data, Json, print_json, start_django


def command(
    slug: Annotated[str, typer.Argument(help="The competition, as it is spelt in its address.", show_default=False)],
    stage: Annotated[int | None, typer.Option(min=1, help="A stage's number.", show_default="the last begun")] = None,
    json: Json = False,
    data: Data = None,
) -> None:
    """Print a competition's stored results, whether or not Ringside is running.

    Example: ringside results spring-cup --json
    """
    start_django(data)
    from ringside.competition_files.results import print_table, results_of

    (print_json if json else print_table)(results_of(slug, stage))
