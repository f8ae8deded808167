"""The formats in which every entrant has the same matches: against references, or alone."""

from collections.abc import Iterator, Sequence

from .fixtures import EntryId, Fixture, MapId


def gauntlet(
    entries: Sequence[EntryId], references: Sequence[EntryId], seats: int, maps: Sequence[MapId], number: int
) -> Iterator[Fixture]:
    """Each entry meets each reference on this round's map, from the same seat as every other. Rounds count from 1."""
    cycle, position = divmod(number - 1, len(maps))
    # Turning by round alone could tie the entrants' seat to the map.
    seat = (cycle + position) % seats
    tables = _tables(references, seats - 1)
    for place, entry in enumerate(entries):
        for task, others in enumerate(tables):
            seated = (*others[:seat], entry, *others[seat:])
            yield Fixture(place * len(tables) + task, maps[position], seated, task=task)


def solo(entries: Sequence[EntryId], maps: Sequence[MapId], number: int) -> Iterator[Fixture]:
    """Each entry plays this round's map alone."""
    return gauntlet(entries, (), 1, maps, number)


def matches_a_round(references: int, seats: int) -> int:
    """For one entry."""
    return len(_tables(range(references), seats - 1))


def _tables(references: Sequence[EntryId], size: int) -> list[tuple[EntryId, ...]]:
    """Who fills the other seats. Each reference is in as many tables as any other."""
    if size == len(references):
        return [tuple(references)]
    count = len(references)
    return [tuple(references[(first + step) % count] for step in range(size)) for first in range(count)]
