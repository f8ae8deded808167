"""game.toml, checked against its keys."""

import re
import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from games.errors import InputError
from games.toml import read_toml
from games.validation import Place, describe

Seats = Annotated[int, Field(ge=2, le=1000)]
_ADVICE = {
    "referee": 'The referee needs a table:\n  [referee]\n  language = "python"\n  entry = "referee.py"',
    "seats": "`seats` must be a number from 2 to 1,000, such as 4, or the fewest and the most, such as [2, 4].",
}


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class RefereeTable(Table):
    language: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")
    entry: str = Field(min_length=1)
    build: str | None = None
    run: str | None = None
    relays: bool = False
    patience_seconds: float | None = Field(None, gt=0, le=86_400)
    memory_mb: int = Field(1024, ge=16, le=262_144)

    @field_validator("language", mode="before")
    @classmethod
    def _as_a_slug(cls, value: Any) -> Any:
        return value.strip().lower().replace("+", "p") if isinstance(value, str) else value


class Manifest(Table):
    name: str = Field(min_length=1, max_length=80)
    slug: str = Field("", pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=60)
    summary: str = ""
    seats: tuple[Seats, Seats]
    turn_seconds: float = Field(1.0, gt=0, le=3600)
    max_turns: int = Field(1000, ge=1, le=1_000_000)
    map_line: re.Pattern[str] | None = None
    trial_opponent: str | None = None
    referee: RefereeTable
    house: dict[str, str] = {}

    @field_validator("seats", mode="before")
    @classmethod
    def _one_number_is_both_ends(cls, value: Any) -> Any:
        return [value, value] if isinstance(value, int) else value

    @field_validator("seats")
    @classmethod
    def _fewest_first(cls, value: tuple[int, int]) -> tuple[int, int]:
        return min(value), max(value)


def parse_manifest(text: str) -> Manifest:
    """Raises InputError, with every problem on a line of its own."""
    try:
        manifest = Manifest.model_validate(_tidied(read_toml(text.encode(), "It")))
    except ValidationError as error:
        raise InputError(describe(error, locate=_locate)) from None
    plain = unicodedata.normalize("NFKD", manifest.name).encode("ascii", "ignore").decode().lower()
    if not (slug := manifest.slug or "-".join(re.findall(r"[a-z0-9]+", plain))[:60].strip("-")):
        raise InputError('`name` has no Latin letters to make an address from. Add one: slug = "my-game"')
    return manifest.model_copy(update={"slug": slug})


def _tidied(table: dict[str, Any]) -> dict[str, Any]:
    """Accept `Turn-Seconds` for `turn_seconds`."""
    tidy = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if isinstance(tidy.get("referee"), dict):
        tidy["referee"] = _tidied(tidy["referee"])
    return tidy


def _locate(problem: ErrorDetails) -> Place:
    key, *rest = map(str, problem["loc"])
    top_level = Manifest.model_fields
    if key == "referee" and rest:
        return Place(rest[0], "[referee]", RefereeTable.model_fields, top_level)
    return Place(key, "", top_level, top_level, message=_ADVICE.get(key, ""))
