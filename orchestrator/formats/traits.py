"""What follows from a stage's format."""

from typing import TYPE_CHECKING


class FormatTraits:
    """For a stage's row, its settings and its summary."""

    # Pydantic would take these for the first of its fields.
    if TYPE_CHECKING:
        format: str
        continuous: bool

    @property
    def is_ladder(self) -> bool:
        return self.format == "ladder"

    @property
    def is_gauntlet(self) -> bool:
        return self.format == "gauntlet"

    @property
    def is_solo(self) -> bool:
        return self.format == "solo"

    @property
    def is_swiss(self) -> bool:
        return self.format == "swiss"

    @property
    def is_bracket(self) -> bool:
        return self.format in ("single-elimination", "double-elimination")

    @property
    def takes_new_versions(self) -> bool:
        """Bots join and update while it runs. Any other stage pins its entries when it starts."""
        return self.is_ladder or self.continuous

    @property
    def has_set_matches(self) -> bool:
        """Every entrant has the same matches, and none depends on another entrant."""
        return self.is_gauntlet or self.is_solo

    @property
    def has_set_length(self) -> bool:
        return not (self.is_ladder or self.is_bracket)
