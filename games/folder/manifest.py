"""game.toml, checked against its keys."""

import re
import unicodedata
from dataclasses import replace
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from games.errors import InputError
from games.interface import Option, OptionType, Scoring
from games.matches.options import checked_value
from games.toml import read_toml
from games.validation import Place, describe

Seats = Annotated[int, Field(ge=1, le=1000)]
OptionName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]
_ADVICE = {
    "referee": 'The referee needs a table:\n  [referee]\n  language = "python"\n  entry = "referee.py"',
    "sides": "`sides` gives each seat's side, from 0, such as [0, 1, 0, 1], or one such list for each seat count.",
    "seats": "`seats` must be a number from 1 to 1,000, such as 4, or the fewest and the most, such as [2, 4].",
}
SANDBOX_FOLDERS = {"bin", "dev", "etc", "lib", "lib32", "lib64", "opt", "proc", "ringside", "sbin", "tmp", "usr"}
TYPES = {bool: OptionType.BOOLEAN, int: OptionType.INTEGER, float: OptionType.NUMBER, str: OptionType.TEXT}
FIRST_KEYS = {"name", "slug", "summary", "seats", "turn_seconds", "max_turns", "map_line", "trial_opponent"}
"""With `referee` and `house`, all that release 0.1.0 knew."""


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


def _as_a_slug(value: Any) -> Any:
    return value.strip().lower().replace("+", "p") if isinstance(value, str) else value


def _free_path(path: str) -> str:
    if not re.fullmatch(r"(/\w[\w.-]*)+/?", path) or path.split("/")[1] in SANDBOX_FOLDERS:
        raise ValueError("It must be an absolute path outside the system's folders, such as /game/agent")
    return path.rstrip("/")


Language = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$"), BeforeValidator(_as_a_slug)]


class RefereeTable(Table):
    language: Language
    entry: str = Field(min_length=1)
    build: str | None = None
    run: str | None = None
    relays: bool = False
    patience_seconds: float | None = Field(None, gt=0, le=86_400)
    memory_mb: int = Field(1024, ge=16, le=262_144)
    extended: bool = False


class OptionTable(Table):
    default: Any = None
    type: OptionType | None = None
    description: str = Field("", max_length=500)
    minimum: float | None = Field(None, validation_alias=AliasChoices("minimum", "min"))
    maximum: float | None = Field(None, validation_alias=AliasChoices("maximum", "max"))
    choices: tuple[Any, ...] = ()

    def declared_as(self, name: str) -> Option:
        """Raises InputError."""
        example = self.choices[0] if self.default is None and self.choices else self.default
        if example is None and not self.type:
            raise InputError(f"[options.{name}] needs a `default`, or else a `type`.")
        kind = self.type or TYPES.get(type(example), OptionType.JSON)
        if kind not in (OptionType.INTEGER, OptionType.NUMBER) and (self.minimum, self.maximum) != (None, None):
            raise InputError(f"[options.{name}] is not a number, so it can have no `minimum` or `maximum`.")
        choices = tuple(checked_value(Option(name, kind), choice) for choice in self.choices)
        option = Option(name, kind, None, self.description, self.minimum, self.maximum, choices)
        return option if self.default is None else replace(option, default=checked_value(option, self.default))


class LauncherTable(Table):
    takes: tuple[str, ...] = Field(min_length=1)
    language: Language
    entry: str = Field(min_length=1)
    paths: tuple[Annotated[str, AfterValidator(_free_path)], ...] = Field((), max_length=8)
    others: bool = False


class RecordTable(Table):
    title: str = Field("Record", min_length=1, max_length=40)
    suffix: str = Field(pattern=r"^\.?[A-Za-z0-9]{1,12}$")
    joins: bool = False
    readable: bool = False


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
    seat_counts: tuple[Seats, ...] = ()
    seat_names: tuple[Annotated[str, Field(min_length=1, max_length=30)], ...] = ()
    scoring: Scoring | None = None
    sides: tuple[tuple[Annotated[int, Field(ge=0, le=1000)], ...], ...] = ()
    options: dict[OptionName, OptionTable] = {}
    generates_maps: bool = False
    launcher: LauncherTable | None = None
    record: RecordTable | None = None
    live: bool = False
    hidden_information: bool = False
    playable: bool = False

    @property
    def extended(self) -> bool:
        has_new_keys = bool(self.model_fields_set - FIRST_KEYS - {"referee", "house"})
        return has_new_keys or "extended" in self.referee.model_fields_set

    @model_validator(mode="before")
    @classmethod
    def _counts_give_the_range(cls, table: Any) -> Any:
        counts = table.get("seat_counts")
        if "seats" in table or not isinstance(counts, list):
            return table
        numbers = [count for count in counts if isinstance(count, int)]
        return table | {"seats": [min(numbers), max(numbers)]} if numbers else table

    @field_validator("sides", mode="before")
    @classmethod
    def _one_layout_or_several(cls, value: Any) -> Any:
        is_flat = isinstance(value, list) and value and not isinstance(value[0], list)
        return [value] if is_flat else value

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
    _check_seats(manifest)
    if manifest.playable and manifest.referee.relays:
        raise InputError("`playable = true` needs a referee that lists legal actions, which `relays = true` rules out.")
    plain = unicodedata.normalize("NFKD", manifest.name).encode("ascii", "ignore").decode().lower()
    if not (slug := manifest.slug or "-".join(re.findall(r"[a-z0-9]+", plain))[:60].strip("-")):
        raise InputError('`name` has no Latin letters to make an address from. Add one: slug = "my-game"')
    return manifest.model_copy(update={"slug": slug})


def _check_seats(manifest: Manifest) -> None:
    fewest, most = manifest.seats
    if any(not fewest <= count <= most for count in manifest.seat_counts):
        raise InputError("`seat_counts` has a number that `seats` does not allow. Leave `seats` out.")
    counts = manifest.seat_counts or (fewest, most)
    if (manifest.scoring is Scoring.SOLO and max(counts) > 1) or (not manifest.scoring and max(counts) == 1):
        raise InputError('`seats = 1` and `scoring = "solo"` go together.')
    if manifest.scoring is Scoring.DUEL and set(counts) != {2}:
        raise InputError('A duel has two seats. For more, use `scoring = "free-for-all"` or `scoring = "teams"`.')
    if manifest.scoring in (Scoring.FREE_FOR_ALL, Scoring.TEAMS) and max(counts) == 1:
        raise InputError('`seats = 1` and `scoring = "solo"` go together.')
    if manifest.sides and manifest.scoring is not Scoring.TEAMS:
        raise InputError('`sides` is for a game with `scoring = "teams"`.')
    for layout in manifest.sides:
        if len(layout) not in (manifest.seat_counts or range(fewest, most + 1)):
            raise InputError(f"`sides` has a list for {len(layout)} seats, which the game does not take.")
        if len(set(layout)) < 2:
            raise InputError("`sides` needs at least two different sides.")
    if manifest.seat_names and len(manifest.seat_names) < max(counts):
        raise InputError(f"`seat_names` needs a name for each of {max(counts)} seats.")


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
    if key == "launcher" and rest:
        return Place(rest[0], "[launcher]", LauncherTable.model_fields, top_level)
    if key == "record" and rest:
        return Place(rest[0], "[record]", RecordTable.model_fields, ())
    if key == "options" and len(rest) > 1 and rest[1] != "[key]":
        return Place(rest[1], f"[options.{rest[0]}]", OptionTable.model_fields, top_level)
    if key == "options" and rest:
        advice = "An option is a table, whose name has only letters, digits and _:\n  [options.size]\n  default = 8"
        return Place(key, "", (), (), message=f"The option {rest[0]!r:.60} is wrong. {advice}")
    return Place(key, "", top_level, top_level, message=_ADVICE.get(key, ""))
