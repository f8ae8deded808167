"""A game's options, and the terms that matches are played by, as several routers give them."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from dashboard.api.shapes import Shape

Options = Annotated[
    dict[str, Any],
    Field(
        max_length=1000,
        description="The game's options, by name. `GET /games/{game}` lists them.",
        examples=[{}],
    ),
]
TextOrNull = Annotated[str | None, BeforeValidator(lambda text: text or None)]


class Option(Shape):
    name: str
    type: str
    """`boolean`, `integer`, `number`, `text` or `json`."""
    default: Any
    """Null if it is not set unless somebody sets it."""
    description: str
    minimum: float | None
    maximum: float | None
    choices: list[Any]
    """Empty if it takes any value of its type."""


class Terms(Shape):
    bundle: TextOrNull
    """The SHA-256 of a game that is a folder."""
    version: TextOrNull
    """Of a game that comes in a package."""
    runtime: TextOrNull
    options: dict[str, Any]
    """A value for every option that the game declares."""
    limits: dict[str, Any]
    """Those that differ from the defaults."""
