"""How commands speak: results on standard output, and progress and warnings on standard error."""

import typer

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


def say(text: str, err: bool = False) -> None:
    """For text that may hold a bot's or a site's words, which must not drive the terminal."""
    from workers.logs import printable

    typer.echo(printable(text), err=err)


def remark(text: str) -> None:
    say(text, err=True)


def say_finding(level: str, text: str, err: bool = False) -> None:
    """One line of a check."""
    from workers.logs import printable

    indented = printable(text).replace("\n", "\n" + " " * 9)
    typer.echo(f"{typer.style(f'{level:8}', COLOURS[level], bold=True)} {indented}", err=err)
