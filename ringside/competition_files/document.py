"""The text of a competition file, checked against its keys."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from games.errors import InputError
from games.text import decode_text
from orchestrator.commands.setup import MAX_GENERATED
from orchestrator.commands.stages import StageSettings
from workers.contract import MB, Limits


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class BotTable(_Table):
    """One of `bots`. A plain string is its `path`."""

    path: str
    name: str = ""
    eligible: bool = True
    starting_data: str = ""

    @model_validator(mode="before")
    @classmethod
    def _a_string_is_a_path(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"path": value}


class Document(_Table):
    name: str
    slug: str = ""
    game: str
    description: str = ""
    seed: int | None = None
    """Without one, every run in a new data folder plays different games."""
    bots: list[BotTable] = Field(min_length=1)
    maps: list[str] | None = Field(None, min_length=1)
    generated_maps: int = Field(0, ge=0, le=MAX_GENERATED)
    public: bool = True
    registration: Literal["open", "code", "closed"] = "closed"
    bots_per_owner: int | None = Field(None, ge=1, le=1000)
    aliases: bool = False
    keep_replays_days: int | None = Field(None, ge=1)
    keep_logs_days: int | None = Field(None, ge=1)
    limits: Limits = Limits()
    stages: list[StageSettings] = Field(min_length=1)

    @field_validator("bots", "maps", "stages", mode="before")
    @classmethod
    def _one_is_a_list_of_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | dict) else value


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MB + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MB:
        raise InputError(f"{path} is larger than the limit of 1 MB.")
    return decode_text(content)


def parse(text: str, source: str) -> Document:
    try:
        table = _tidied(_loads(text), source)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}.{_toml_hint(text, str(error))}") from None
    except RecursionError:
        raise InputError(f"{source} is not a competition file: its brackets nest too deeply.") from None
    try:
        return Document.model_validate(table)
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {_explain(problem)}" for problem in error.errors())) from None


def _loads(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # Text copied from a web page can bring no-break spaces and a Markdown fence along.
        return tomllib.loads(re.sub(r"(?m)^```\w* *$", "", text.replace("\xa0", " ")))


def _tidied(value: Any, source: str) -> Any:
    """Accept `Best-Of` for `best_of`, and `Round Robin` for `round-robin`."""
    if isinstance(value, list):
        return [_tidied(item, source) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for written, item in value.items():
        key = written.lower().replace("-", "_")
        if key in table:
            raise InputError(f"{source}: `{key}` is given twice.")
        is_choice = key in ("format", "registration") and isinstance(item, str)
        table[key] = re.sub(r"[\s_]+", "-", item.strip().lower()) if is_choice else _tidied(item, source)
    return table


def _toml_hint(text: str, message: str) -> str:
    place = re.search(r"at line (\d+)", message)
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()[:200]
    if re.search("[“”‘’]", line):
        return f'\n  {line}\nUse straight quotes: "like this".'
    if "\\" in line:
        return f"\n  {line}\nWrite paths with forward slashes."
    return f"\n  {line}"


def _explain(problem: ErrorDetails) -> str:
    match problem["loc"]:
        case ("stages", int(index), *rest):
            where, keys = f" in stage {index + 1}", list(StageSettings.model_fields)
        case ("bots", int(index), *rest):
            where, keys = f" in bot {index + 1}", list(BotTable.model_fields)
        case ("limits", *rest) if rest:
            where, keys = " in [limits]", list(Limits.model_fields)
        case location:
            where, keys, rest = "", list(Document.model_fields), list(location)
    key = str(rest[0]) if rest else ""
    if problem["type"] == "missing":
        example = ' Add, for example:\n  [[stages]]\n  format = "round-robin"\n  rounds = 10' if key == "stages" else ""
        return f"`{key}` is missing{where}.{example}"
    if problem["type"] == "extra_forbidden":
        if where and key in Document.model_fields:
            return f"`{key}` does not belong{where}. Move it above the first line in square brackets."
        close = difflib.get_close_matches(key, keys, n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"The keys are: {', '.join(keys)}."
        return f"`{key}` is not a known key{where}. {advice}"
    if problem["type"] == "too_short":
        return f"`{key}` is empty{where}."
    if "datetime" in problem["type"] or problem["type"] == "timezone_aware":
        return f"`{key}`{where} needs a date, a time and an offset from UTC, such as 2030-04-01T18:00:00+02:00."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should").rstrip(".")
    return f"`{key}`{where} cannot be {problem['input']!r:.80}. {rule}." if key else f"{where.strip()}: {rule}."
