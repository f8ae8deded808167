"""What reading a project yields: how its build and its start differ from its language's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from games.plurals import listed
from workers.building.languages import Recipe


@dataclass(frozen=True)
class Needs:
    """Dependencies that a manifest names and the upload lacks. A bot that does not use them still plays."""

    manifest: str
    names: Sequence[str]
    advice: str
    """How to bundle them."""
    sign: str
    """A pattern in the output of a build, or a start, that failed for want of one."""
    at_start: bool = False
    """The language looks for them when the bot starts, and may find them among the site's libraries."""
    requirements: str | None = None
    """The text of the manifest, if it is a requirements.txt. That is the only kind that is installed."""

    def shown(self) -> str:
        return listed([re.sub(r"[^ -~]", "?", name[:100]) for name in dict.fromkeys(self.names)])


@dataclass(frozen=True)
class Project:
    recipes: Sequence[Recipe] = ()
    """Tried before the language's own."""
    sources: Sequence[str] = ()
    """What the project compiles, the entry first. Tried before the sources beside the entry."""
    options: Sequence[str] = ()
    """More for the compiler. They go before {sources}."""
    values: Mapping[str, str] = field(default_factory=dict)
    """For the commands' {names}."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Laid over the upload's."""
    run: Sequence[str] = ()
    """In place of the language's command. It may use only the language's tools, since any worker may be sent it."""
    needs: Needs | None = None
