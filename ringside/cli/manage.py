"""`ringside manage`."""

from typing import Annotated

import typer

from ringside.cli.options import Data, start_django

context_settings = {"ignore_unknown_options": True, "allow_interspersed_args": False}


def command(
    arguments: Annotated[
        list[str], typer.Argument(metavar="ARGUMENT", help="Django's command, and its own arguments.")
    ],
    data: Data = None,
) -> None:
    """Run one of Django's own commands, as manage.py does.

    Examples:
    ringside manage check --deploy
    """
    from django.core.management import execute_from_command_line

    start_django(data, migrate=False)
    execute_from_command_line(["ringside manage", *arguments])
