"""The reference keeps up with the command line and the limits."""

import re
from pathlib import Path

import pytest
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


@pytest.mark.parametrize("name", list(dict(commands(get_command(build())))))
def test_every_help_page_has_one_layout_and_examples_that_use_real_options(cli, name):
    command = dict(commands(get_command(build())))[name]

    ended = cli(*name.split()[1:], "--help")

    page, _, examples = ended.out.partition("\nExamples:\n")
    assert (ended.status, page.startswith(f"Usage: {name} ")) == (0, True)
    assert re.findall(r"[<{]\w+|\[default", page) == []
    assert all(f"\n  {below} " in page for below in getattr(command, "commands", {}))
    assert name in examples or name == "ringside download"
    if name not in ("ringside", "ringside manage"):
        assert all(option in page for option in re.findall(r"--[a-z-]+", examples))
