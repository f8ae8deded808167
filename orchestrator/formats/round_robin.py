from collections.abc import Iterator, Sequence

from .fixtures import EntryId, Fixture, MapId


def round_robin(entries: Sequence[EntryId], maps: Sequence[MapId], number: int) -> Iterator[Fixture]:
    """Every pair meets once, all on this round's map. Rounds count from 1."""
    cycle, position = divmod(number - 1, len(maps))
    # Swapping by round alone would tie a pair's seats to the map when the map count is even.
    swapped = (cycle + position) % 2 == 1
    for ordinal, pair in enumerate(_pairs(entries)):
        yield Fixture(ordinal, maps[position], seats=pair[::-1] if swapped else pair)


def _pairs(entries: Sequence[EntryId]) -> Iterator[tuple[EntryId, EntryId]]:
    """Neighbours round a circle, then those two apart, and so on.

    Everyone's games are spread through the round, so live standings are fair at any moment, and everyone has the
    first seat in half of them, to within one.
    """
    count = len(entries)
    for gap in range(1, count // 2 + 1):
        for first in range(count // 2 if 2 * gap == count else count):
            yield entries[first], entries[(first + gap) % count]
