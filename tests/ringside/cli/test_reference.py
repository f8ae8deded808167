"""The reference keeps up with the command line and the limits."""

import re
from pathlib import Path

from typer.main import get_command

from ringside.cli import build
from workers.contract import Limits

REFERENCE = (Path(__file__).parents[3] / "docs" / "reference.md").read_text()


def commands(command, name="ringside"):
    yield name, command
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def test_the_reference_names_every_command_and_exactly_the_options_that_exist():
    found = dict(commands(get_command(build())))
    shown = [each for command in found.values() for each in command.params if not getattr(each, "hidden", False)]
    options = {option for each in shown for option in each.opts if option.startswith("--")}

    assert [name for name in found if f"`{name}" not in REFERENCE] == []
    assert set(re.findall(r"--[a-z][a-z0-9-]*", REFERENCE)) - {"--help"} == options - {"--show-completion"}


def test_the_reference_names_every_limit():
    assert [key for key in Limits.model_fields if f"`{key}`" not in REFERENCE] == []
