"""The command line. Each module here that has a `command` function is the command of that name.

Only the module asked for is imported, so that a command without a database does not wait for Django.
"""

import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from games.errors import DISK_FULL, HostFailure, InputError, is_disk_full
from ringside.cli.help_pages import Command, Group

TYPER_INTERRUPTED = 130
UNIX_MODULES = ("fcntl", "resource", "pwd", "grp")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"ringside {version('ringside')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Host bot tournaments, and find out whether a bot has become stronger.

    Examples:
    ringside up --demo
    ringside compare {game} new-bot old-bot
    ringside COMMAND --help
    """


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    # A trailing underscore lets a command be named after a keyword.
    modules = {found.name.rstrip("_").replace("_", "-"): found.name for found in pkgutil.iter_modules(__path__)}
    if arguments and arguments[0] in modules:
        modules = {arguments[0]: modules[arguments[0]]}
    app = typer.Typer(
        cls=Group, no_args_is_help=True, add_completion=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for name, module in modules.items():
        contents = vars(import_module(f"{__name__}.{module}"))
        command = contents.get("command")
        if isinstance(command, typer.Typer):
            for below in command.registered_commands:
                below.cls = Command
            app.add_typer(command, name=name, cls=Group)
        elif command:
            app.command(name, cls=Command, context_settings=contents.get("context_settings"))(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0 when done, 2 after bad input, and 1 after anything else."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        build(arguments)(list(arguments), prog_name="ringside")
    except SystemExit as ended:
        # Typer has a status of its own for Ctrl-C.
        sys.exit(1 if ended.code == TYPER_INTERRUPTED else ended.code)
    except ModuleNotFoundError as error:
        if error.name not in UNIX_MODULES:
            raise
        sys.exit("This command needs Linux. On Windows, run it in WSL 2; new, submit and download work anywhere.")
    except Exception as error:
        refused = isinstance(error, InputError)
        if not refused and is_disk_full(error):
            sys.exit(DISK_FULL)
        if not refused and not isinstance(error, HostFailure):
            raise
        typer.echo(str(error), err=True)
        sys.exit(2 if refused else 1)
