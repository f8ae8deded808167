"""What an organiser chooses about a stage."""

from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_validator, model_validator

from orchestrator.formats.traits import FormatTraits

MAX_ROUNDS = 100_000
MAX_REFERENCES = 50
MAX_CONTINUOUS_ROUNDS = 2000
"""A new version's matches are all scheduled at once."""


class StageSettings(FormatTraits, BaseModel):
    """One `[[stages]]` table of a competition file, and the same from a form or the API."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[
        "round-robin", "ladder", "single-elimination", "double-elimination", "swiss", "gauntlet", "solo"
    ] = "round-robin"
    name: str = ""
    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    """Without it, a round robin plays each map twice, a gauntlet once from each seat, and a solo stage once.
    A Swiss plays log2 of its bots, and a ladder goes on until it is closed or stopped."""
    seats: int | None = Field(None, ge=2, le=1000)
    """Bots in each match. Without it, the game's usual number."""
    learning: bool = False
    best_of: int = Field(1, ge=1, le=999)
    against: list[str] = Field([], max_length=MAX_REFERENCES)
    """A gauntlet's references: `house:NAME`, or the name of a bot of the organiser's."""
    continuous: bool = False
    """A gauntlet or solo stage scores each new version as it arrives, until its deadline."""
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

    @field_validator("against", mode="before")
    @classmethod
    def _one_is_a_list_of_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_its_format(self) -> Self:
        if self.is_bracket and self.rounds:
            raise ValueError("A bracket plays as many rounds as it needs. Leave out `rounds`, and set `best_of`")
        if self.is_bracket and self.seats not in (None, 2):
            raise ValueError("A bracket's matches have two seats")
        if not self.is_bracket and self.best_of != 1:
            raise ValueError("`best_of` is for single and double elimination")
        if self.is_gauntlet and not self.against:
            raise ValueError('A gauntlet needs references, such as `against = ["house:NAME"]`')
        if not self.is_gauntlet and self.against:
            raise ValueError('`against` is for `format = "gauntlet"`')
        if self.continuous and not self.has_set_matches:
            raise ValueError("`continuous` is for gauntlet and solo stages. A ladder always takes new versions")
        if self.continuous and (self.rounds or 0) > MAX_CONTINUOUS_ROUNDS:
            raise ValueError(f"A continuous stage has at most {MAX_CONTINUOUS_ROUNDS:,} rounds")
        if self.is_swiss and self.seats not in (None, 2):
            raise ValueError("A Swiss stage's matches have two seats")
        if self.is_solo and self.seats:
            raise ValueError("A solo stage's matches have one seat. Leave out `seats`")
        return self


def stored_settings(stage: object) -> dict[str, Any]:
    """The fields of `StageSettings`, from a stage's row."""
    stored = {name: getattr(stage, name) for name in StageSettings.model_fields}
    return stored | {"seats": None} if stored["format"] == "solo" else stored
