"""One layout for every `--help`, whichever release of Typer is installed.

A command's docstring is a sentence for the list of commands, then any more paragraphs, then `Examples:` and a command a
line. There `{game}` stands for a real game. An option that names no `metavar` takes a number.
"""

import inspect
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand, TyperGroup

SECTIONS = {
    "Play on this machine": ("new", "play", "compare", "watch", "games", "languages", "doctor"),
    "Talk to a site": ("login", "logout", "submit", "download"),
    "Host a site": ("up", "run", "results", "import", "export", "backup", "restore"),
    "Deploy it in parts": ("site", "coordinator", "worker", "manage"),
}


class _Layout:
    """`context` and `formatter` are Click's, which newer releases of Typer have private copies of."""

    help: str | None

    def collect_usage_pieces(self, context: Any) -> list[str]:
        pieces = [_in_usage(argument) for argument in _parameters(context, "argument")]
        if isinstance(self, TyperGroup):
            pieces.append("[COMMAND]" if self.invoke_without_command else "COMMAND")
        elif not context.allow_interspersed_args:
            return ["[OPTIONS]", *pieces]
        return [*pieces, "[OPTIONS]"]

    def format_help(self, context: Any, formatter: Any) -> None:
        from games.registry import EXAMPLE

        prose, _, examples = inspect.cleandoc(self.help or "").partition("\n\nExamples:")
        formatter.write_usage(context.command_path, " ".join(self.collect_usage_pieces(context)))
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(prose)
        for title, commands in _listed(getattr(self, "commands", {}), is_root=context.parent is None).items():
            _write_rows(formatter, title, commands)
        _write_rows(formatter, "Arguments", [_row(each) for each in _parameters(context, "argument")])
        _write_rows(formatter, "Options", [_row(each) for each in _parameters(context, "option")])
        if examples:
            with formatter.section("Examples"):
                # Not wrapped, so that they can be pasted.
                for line in examples.strip().replace("{game}", EXAMPLE).splitlines():
                    formatter.write(f"  {line.strip()}\n")


class Command(_Layout, TyperCommand):
    pass


class Group(_Layout, TyperGroup):
    pass


def _listed(commands: dict[str, Any], is_root: bool) -> dict[str, list[tuple[str, str]]]:
    sections = SECTIONS if is_root else {"Commands": tuple(commands)}
    return {
        title: [(name, inspect.cleandoc(commands[name].help).partition("\n\n")[0]) for name in names]
        for title, names in sections.items()
    }


def _write_rows(formatter: Any, title: str, rows: Sequence[tuple[str, str]]) -> None:
    if rows:
        with formatter.section(title):
            formatter.write_dl(rows)


def _parameters(context: Any, kind: str) -> list[Any]:
    return [
        parameter
        for parameter in context.command.get_params(context)
        if parameter.param_type_name == kind and not parameter.hidden
    ]


def _in_usage(argument: Any) -> str:
    name = argument.metavar + ("..." if argument.nargs != 1 else "")
    return name if argument.required else f"[{name}]"


def _row(parameter: Any) -> tuple[str, str]:
    is_flag = getattr(parameter, "is_flag", False)
    name = parameter.metavar
    if parameter.param_type_name == "option":
        name = ", ".join(sorted(parameter.opts, key=lambda spelling: spelling.startswith("--")))
        name += "" if is_flag else f" {parameter.metavar or 'N'}"
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    sentences = [parameter.help]
    if parameter.required and parameter.param_type_name == "option":
        sentences.append("Required.")
    if parameter.envvar:
        sentences.append(f"Or set {parameter.envvar}.")
    if not (is_flag or parameter.required or default in (None, "")):
        sentences.append(f"Default: {default}.")
    return name, " ".join(sentences)
