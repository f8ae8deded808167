from dataclasses import dataclass

EntryId = int
MapId = int


@dataclass(frozen=True)
class Fixture:
    """A match to be played. Ordinals are stable, so planning a round twice creates nothing new."""

    ordinal: int
    map: MapId
    seats: tuple[EntryId, ...]
    series: str = ""
    task: int | None = None
    """Fixtures of one round that have the same task are played with the same seed."""
