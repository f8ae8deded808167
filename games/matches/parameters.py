"""What lets one program enter several times: its arguments, its environment and its options."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, StrictInt, field_validator

MAX_ITEMS = 200
MAX_LENGTH = 500


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("It must be one line of plain text")
    return text


Line = Annotated[str, Field(max_length=MAX_LENGTH), AfterValidator(_one_line)]


class Parameters(BaseModel):
    """Keys of bot.toml, and of a bot's table in a competition file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    args: list[Line] = Field([], max_length=MAX_ITEMS)
    environment: dict[Line, Line] = Field({}, max_length=MAX_ITEMS)
    options: dict[Line, StrictBool | Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)] | Line | float] = Field(
        {}, max_length=MAX_ITEMS
    )
    """The referee is given these. They may be an engine's UCI options."""

    @field_validator("args", mode="before")
    @classmethod
    def _words(cls, value: Any) -> Any:
        if isinstance(value, str):
            return shlex.split(value)
        return [_as_text(word) for word in value] if isinstance(value, list) else value

    @field_validator("environment", mode="before")
    @classmethod
    def _variables(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        for name in value:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise ValueError(f"{name!r:.60} is not the name of a variable")
            if name.startswith("RINGSIDE_"):
                raise ValueError(f"{name:.60} is set by Ringside")
        return {name: _as_text(text) for name, text in value.items()}

    def over(self, base: "Parameters") -> "Parameters":
        """Arguments are added after those of `base`. Variables and options replace those of the same name."""
        if not (self.args or self.environment or self.options):
            return base
        return Parameters.model_construct(
            args=[*base.args, *self.args],
            environment=base.environment | self.environment,
            options=base.options | self.options,
        )


def _as_text(value: Any) -> Any:
    """TOML lets people leave the quotes off a number."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value
