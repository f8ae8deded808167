"""What an organiser chooses about a stage."""

from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

MAX_ROUNDS = 100_000


class StageSettings(BaseModel):
    """One `[[stages]]` table of a competition file, and the same from a form or the API."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal["round-robin", "ladder", "single-elimination", "double-elimination"] = "round-robin"
    name: str = ""
    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    """Without it, a round robin plays each map twice, and a ladder goes on until it is closed or stopped."""
    seats: int | None = Field(None, ge=2, le=1000)
    """Bots in each match. Without it, the game's usual number."""
    learning: bool = False
    best_of: int = Field(1, ge=1, le=999)
    take: int | None = Field(None, ge=2, le=100_000)
    """Only the best so many of the stage before play."""
    one_per_owner: bool = False
    eligible_only: bool = False
    hidden: bool = False
    deadline: AwareDatetime | None = None
    starts_at: AwareDatetime | None = None
    ends_at: AwareDatetime | None = None
    follows_on: bool = False
    """It starts by itself once the stage before has finished and its deadline has passed."""
    options: dict[str, Any] = {}
    """The game's options, over those of the competition."""

    @property
    def is_bracket(self) -> bool:
        return self.format.endswith("elimination")

    @model_validator(mode="after")
    def _fits_its_format(self) -> Self:
        if self.is_bracket and self.rounds:
            raise ValueError("A bracket plays as many rounds as it needs. Leave out `rounds`, and set `best_of`")
        if self.is_bracket and self.seats not in (None, 2):
            raise ValueError("A bracket's matches have two seats")
        if not self.is_bracket and self.best_of != 1:
            raise ValueError("`best_of` is for single and double elimination")
        return self
