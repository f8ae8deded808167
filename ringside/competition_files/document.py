"""The text of a competition file, checked against its keys."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from games.errors import InputError
from games.matches.parameters import Parameters
from games.text import decode_text
from games.toml import parse_toml
from games.validation import Place, describe
from orchestrator.commands.setup import MAX_GENERATED
from orchestrator.commands.stages import StageSettings
from orchestrator.reads.extensions import MAX_DAYS
from orchestrator.reads.grades import MarkRule, Scheme
from workers.contract import MB, Limits

Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
NAMED_FREELY = ("options", "environment")
"""The keys of these tables belong to the game or the bot, and are kept as they were written."""


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class BotTable(Parameters):
    """One of `bots`. A plain string is its `path`."""

    path: Trimmed
    name: Trimmed = ""
    eligible: bool = True
    starting_data: Trimmed = ""

    @property
    def parameters(self) -> Parameters:
        return Parameters(args=self.args, environment=self.environment, options=self.options)

    @model_validator(mode="before")
    @classmethod
    def _a_string_is_a_path(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"path": value}


class StageTable(StageSettings):
    """One of `stages`."""

    secret_maps: list[Trimmed] = []
    generated_secret_maps: int = Field(0, ge=0, le=MAX_GENERATED)
    late_days: int = Field(0, ge=0, le=MAX_DAYS)
    late_penalty: float = Field(0, ge=0, le=100)
    marks: Scheme | None = None

    @property
    def settings(self) -> StageSettings:
        return StageSettings(**{name: getattr(self, name) for name in StageSettings.model_fields})

    @field_validator("secret_maps", mode="before")
    @classmethod
    def _a_path_is_a_list_of_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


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
    roster: str = ""
    aliases: bool = False
    keep_replays_days: int | None = Field(None, ge=1)
    keep_logs_days: int | None = Field(None, ge=1)
    limits: Limits = Limits()
    options: dict[str, Any] = {}
    stages: list[StageTable] = Field(min_length=1)

    @field_validator("bots", "maps", "stages", mode="before")
    @classmethod
    def _one_is_a_list_of_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | dict) else value


def read_text(path: Path, max_mb: int = 1) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_mb * MB + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > max_mb * MB:
        raise InputError(f"{path} is larger than the limit of {max_mb} MB.")
    return decode_text(content, str(path))


def parse(text: str, source: str) -> Document:
    try:
        table = _tidied(_loads(text, source), source)
    except RecursionError:
        raise InputError(f"{source} is not a competition file: its brackets nest too deeply.") from None
    try:
        return Document.model_validate(table)
    except ValidationError as error:
        raise InputError(describe(error, locate=_locate, prefix=f"{source}: ")) from None


def _loads(text: str, source: str) -> dict[str, Any]:
    with suppress(InputError):
        return parse_toml(text, source)
    try:
        # Text copied from a web page can bring no-break spaces and a Markdown fence along.
        return parse_toml(re.sub(r"(?m)^```\w* *$", "", text.replace("\xa0", " ")), source)
    except InputError as error:
        raise InputError(f"{error}{_toml_hint(text, str(error))}") from None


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
        if key in ("format", "registration") and isinstance(item, str):
            table[key] = re.sub(r"[\s_]+", "-", item.strip().lower())
        else:
            table[key] = item if key in NAMED_FREELY else _tidied(item, source)
    return table


def _toml_hint(text: str, message: str) -> str:
    place = re.search(r"\(at line (\d+), column \d+\)\.$", message)
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()[:200]
    if re.search("[“”‘’]", line):
        return f'\n  {line}\nUse straight quotes: "like this".'
    if "\\" in line:
        return f"\n  {line}\nWrite paths with forward slashes."
    return f"\n  {line}"


def _locate(problem: ErrorDetails) -> Place:
    model: type[BaseModel]
    match problem["loc"]:
        case ("stages", int(index), "marks", "rules", int(rule), *rest):
            table = f"rule {rule + 1} of the marks of stage {index + 1}"
            model = MarkRule
        case ("stages", int(index), "marks", *rest) if rest:
            table = f"the marks of stage {index + 1}"
            model = Scheme
        case ("stages", int(index), *rest):
            table = f"stage {index + 1}"
            model = StageTable
        case ("bots", int(index), *rest):
            table = f"bot {index + 1}"
            model = BotTable
        case ("limits", *rest) if rest:
            table = "[limits]"
            model = Limits
        case location:
            table = ""
            model = Document
            rest = list(location)
    key = str(rest[0]) if rest else ""
    message = ""
    if key == "stages" and problem["type"] == "missing":
        message = '`stages` is missing. Add, for example:\n  [[stages]]\n  format = "round-robin"\n  rounds = 10'
    return Place(key, table, model.model_fields, Document.model_fields, message)
