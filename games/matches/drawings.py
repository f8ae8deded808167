"""What a bot may draw over its replay with `@draw` lines (docs/drawings.md). A drawing is only ever data."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Self

import orjson
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

MAX_KEPT_BYTES = 2 * 1024 * 1024
"""For one seat in one match."""
KINDS = ("line", "circle", "cell", "text", "numbers")
COLORS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "white", "gray", "grey", "black")
HEX_COLOR = re.compile(r"#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})")
POINTS = {"line": "a list of two or more [x, y]", "circle": "[x, y]", "cell": "[x, y]", "at": "[x, y]"}


def _known_color(color: str) -> str:
    if color not in COLORS and not HEX_COLOR.fullmatch(color):
        raise ValueError(f'a colour is like "#e5484d", or one of {", ".join(COLORS)}')
    return color


Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Name = Annotated[str, Field(min_length=1, max_length=40)]
Number = Annotated[float, Field(ge=-1e18, le=1e18)]


class Drawing(BaseModel):
    """One `@draw` line. It has exactly one of `line`, `circle`, `cell`, `text` and `numbers`."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    line: Annotated[list[Point], Field(min_length=2)] | None = None
    circle: Point | None = None
    cell: Point | None = None
    text: Annotated[str, Field(max_length=200)] | None = None
    numbers: dict[Name, Number] | None = None
    at: Point | None = None
    radius: Annotated[float, Field(gt=0, le=1e6)] | None = None
    color: Annotated[str, AfterValidator(_known_color)] | None = Field(
        None, validation_alias=AliasChoices("color", "colour")
    )
    opacity: Annotated[float, Field(ge=0, le=1)] | None = None
    fill: bool | None = None
    arrow: bool | None = None
    dashed: bool | None = None
    turns: Annotated[int, Field(ge=1, le=1_000_000)] | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"it needs exactly one of {', '.join(KINDS)}")
        return self


def read_drawing(text: bytes) -> dict[str, Any]:
    """The keys that were given. Raises ValueError, with a reason for the bot's author."""
    try:
        return Drawing.model_validate_json(text).model_dump(exclude_none=True)
    except ValidationError as error:
        raise ValueError(_reason(error.errors()[0])) from None


def _reason(error: ErrorDetails) -> str:
    message = error["msg"].removeprefix("Value error, ")
    message = message[0].lower() + message[1:]
    if not error["loc"]:
        return message
    key = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        return f"{key[:40]!r} is not one of the keys {', '.join(Drawing.model_fields)}"
    if key in POINTS:
        return f"{key} must be {POINTS[key]}, with numbers of at most a million"
    return f"{key}: {message}"


def pack_drawing(drawing: dict[str, Any], turn: int) -> bytes:
    """A seat's drawings are reported and stored as these lines, end to end."""
    return orjson.dumps({"turn": turn, **drawing}, option=orjson.OPT_APPEND_NEWLINE)


def unpack_drawings(packed: str) -> list[dict[str, Any]]:
    """Raises ValueError if they are damaged."""
    drawings = [orjson.loads(line) for line in packed.split("\n") if line]
    if not all(isinstance(drawing, dict) and isinstance(drawing.get("turn"), int) for drawing in drawings):
        raise ValueError("A drawing has no turn.")
    return drawings


def for_player(seats: Sequence[str]) -> list[dict[str, Any]]:
    """Each seat's packed drawings, in the form that the site serves and the player takes."""
    return [{"position": seat, "drawings": unpack_drawings(packed)} for seat, packed in enumerate(seats) if packed]
