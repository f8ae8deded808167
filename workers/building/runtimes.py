"""The languages' runtimes: current toolchains that runtimes.lock pins, and `ringside languages install` fetches."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from games.runtimes import store
from games.runtimes.pins import Pin, read_lock
from workers.building.languages import Language

LOCK = Path(__file__).with_name("runtimes.lock")
SCRIPT_NAME = re.compile(r"(?i)(\.(sh|bash|mk)|(^|/)(bot\.toml|(gnu)?makefile))$")


@cache
def pinned_runtimes() -> dict[str, Pin]:
    """Empty on a platform that the lock does not cover."""
    return read_lock(LOCK)


def installed_runtimes() -> list[store.Runtime]:
    """Those that this release pins come first. Others, which an earlier release pinned, still play what they built."""
    runtimes = store.installed()
    current = {pin.id for pin in pinned_runtimes().values()} if runtimes else set()
    return sorted(runtimes, key=lambda runtime: runtime.id not in current)


def lost_runtime(runtimes: Iterable[store.Runtime]) -> str:
    """Says so if one has been deleted by hand since it was found."""
    gone = [runtime for runtime in runtimes if not runtime.is_present]
    return f"The runtime {gone[0].folder} has been deleted. Install it again, or restart the worker." if gone else ""


def install_command(language: Language) -> str:
    """The command that gives this machine the language's tools, if there is one."""
    if language.runtime in pinned_runtimes():
        return f"ringside languages install {language.runtime}"
    return language.install and f"sudo apt install {language.install}"


def how_to_add(language: Language) -> str:
    if command := install_command(language):
        restart = "" if language.runtime in pinned_runtimes() else ", and restarting it"
        return f"An organiser adds {language.title} by running `{command}` on a worker's machine{restart}."
    tools = " and ".join(language.tools) or "its tools"
    return f"An organiser adds {language.title} by installing {tools} on a worker's machine, and restarting it."


def scripts_in(files: Mapping[str, bytes]) -> str:
    """The text of all that can start a tool: scripts, makefiles and bot.toml."""
    scripts = (data for path, data in files.items() if SCRIPT_NAME.search(path) or data.startswith(b"#!"))
    return b"\n".join(scripts).decode(errors="replace")
