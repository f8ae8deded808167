"""Languages are data: languages.toml, with the organiser's own file (RINGSIDE_LANGUAGES) laid over it."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from games.errors import InputError
from games.toml import read_toml
from games.validation import describe

BUILT_IN = Path(__file__).with_name("languages.toml")
Command = Annotated[list[str], Field(min_length=1)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Recipe(Table):
    """One way to build. Each is tried in turn, on a clean copy, until one succeeds."""

    command: Command
    when: re.Pattern[str] | None = None
    """Try it only if an earlier recipe's output matches."""
    label: str = ""
    """Shown in the log in place of a command that would mean nothing to the author."""
    note: str = ""
    """Shown to the author if this is the one that worked."""


class Hint(Table):
    when: re.Pattern[str]
    message: str
    language: str | None = None
    """Build as this language instead, where it is installed."""


class SelfTest(Table):
    """A program that prints "ok"."""

    file: str
    text: str


class Language(Table):
    title: str
    extensions: list[str] = []
    """Of entry files and sources, without the dot."""
    other_extensions: list[str] = []
    """Of more text that belongs to the program, such as headers."""
    also_compiles: list[str] = []
    """Extensions of another language's sources that join {sources}."""
    tools: list[str] = []
    install: str = ""
    """The Debian packages that provide the tools."""
    runtime: str = ""
    """The runtime in runtimes.lock that provides the tools. Once installed, it is preferred to the system's."""
    with_runtime: dict[str, Any] = {}
    """Keys that differ when the runtime is used. Its `environment` is added, and there {runtime} is its folder."""
    called_by: re.Pattern[str] | None = None
    """Finds a use of its tools in a script. A bot that `uses_every_toolchain` gets the runtime only then."""
    secondary: bool = False
    """Release 0.1.0 did not know it, so its files never take the entry from a file of another language."""
    home: Command | None = None
    """Prints where the tools are installed, for when that is outside /usr and their own paths do not tell."""
    version: Command
    version_pattern: re.Pattern[str] = re.compile(r"\S.*")
    """Finds the version in what that command prints."""
    mounts: list[str] = []
    """Host paths or patterns that it needs, mounted read-only where they are."""
    environment: dict[str, str] = {}
    uses_every_toolchain: bool = False
    libraries: list[Path] = []
    """Host folders offered to its bots, through the search path named by `library_variable`."""
    library_variable: str | None = None
    list_libraries: Command | None = None
    """Prints what its bots can use, one a line. Without it, the names in `libraries` are listed."""
    main: re.Pattern[str] | None = None
    """Marks a source as a program of its own. Other such sources than the entry are left out of {sources}."""
    package: re.Pattern[str] | None = None
    """Finds the entry's package, for {class}."""
    named_after: re.Pattern[str] | None = None
    """Finds the name that the entry file must have."""
    widen_when: re.Pattern[str] | None = None
    """{sources} is those beside the entry. If a failure matches this, it becomes those of all folders."""
    build: list[Recipe] = []
    hints: list[Hint] = []
    run: Command
    mismatch: re.Pattern[str] | None = None
    """Marks the log of a program that cannot start because another version of the tools built it."""
    self_test: SelfTest | None = None
    """Without one, as for programs that come ready built, it is enough that `version` runs in the sandbox."""

    def in_runtime(self) -> "Language":
        environment = self.environment | self.with_runtime.get("environment", {})
        return Language.model_validate({**dict(self), **self.with_runtime, "environment": environment})


Slug = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


def load_languages(extra: Path | None = None) -> dict[str, Language]:
    """A table of the organiser's changes only the keys that it names; `enabled = false` removes the language."""
    tables: dict[str, Any] = tomllib.loads(BUILT_IN.read_text(encoding="utf-8"))
    if extra is None and (named := os.environ.get("RINGSIDE_LANGUAGES")):
        extra = Path(named)
    try:
        changes = read_toml(extra.read_bytes(), f"The languages file {extra}") if extra else {}
        for slug, table in changes.items():
            if not isinstance(table, dict):
                raise InputError(f"{extra}: {slug} must be a table, such as [{slug}].")
            if extra and isinstance(folders := table.get("libraries"), list):
                table["libraries"] = [(extra.parent / Path(str(path)).expanduser()).resolve() for path in folders]
            _lay_over(tables, slug, table)
        offered = {slug: table for slug, table in tables.items() if table.pop("enabled", True)}
        languages = TypeAdapter(dict[Slug, Language]).validate_python(offered)
        for language in languages.values():
            language.in_runtime()
    except OSError as error:
        raise InputError(f"The languages file {extra} cannot be read: {error}") from None
    except ValidationError as error:
        raise InputError(f"{extra}: {describe(error)}") from None
    for slug, language in languages.items():
        if language.libraries and not language.library_variable:
            raise InputError(f"{extra}: [{slug}] has libraries, so it needs library_variable too.")
        if missing := [folder for folder in language.libraries if not folder.is_dir()]:
            raise InputError(f"{extra}: [{slug}] names a library folder that does not exist, {missing[0]}.")
    return languages


def _lay_over(tables: dict[str, Any], slug: str, table: dict[str, Any]) -> None:
    """An organiser who added a language before Ringside had it keeps their own table, and its extensions."""
    if tables.get(slug, {}).get("secondary") and table.keys() >= {"title", "version", "run"}:
        del tables[slug]
    taken = table.get("extensions")
    for other in tables.values():
        if other.get("secondary") and isinstance(taken, list):
            other["extensions"] = [extension for extension in other.get("extensions", []) if extension not in taken]
    tables[slug] = tables.get(slug, {}) | table


def expand(command: Sequence[str], values: Mapping[str, Any], sources: Sequence[str] = ()) -> list[str]:
    """Fill in {names} in one pass, so that braces in a file's name or in a script are left alone."""
    words: list[str] = []
    for word in command:
        if word == "{sources}":
            words += sources
        else:
            words.append(re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], name[0])), word))
    return words


def memory_values(memory_mb: int) -> dict[str, int]:
    """Runtimes size their heaps by the whole machine's memory unless they are told better."""
    return {"memory_mb": memory_mb, "heap_mb": max(memory_mb // 2, min(memory_mb * 4 // 5, memory_mb - 128))}
