from collections.abc import Iterator, Sequence
from math import comb

from .fixtures import EntryId, Fixture, MapId


def round_robin(entries: Sequence[EntryId], maps: Sequence[MapId], number: int, start: int = 0) -> Iterator[Fixture]:
    """Every pair meets once, all on this round's map. Rounds count from 1, and `start` skips so many matches."""
    cycle, position = divmod(number - 1, len(maps))
    # Swapping by round alone would tie a pair's seats to the map when the map count is even.
    swapped = (cycle + position) % 2 == 1
    for ordinal in range(start, comb(len(entries), 2)):
        pair = _pair(entries, ordinal)
        yield Fixture(ordinal, maps[position], seats=pair[::-1] if swapped else pair)


def _pair(entries: Sequence[EntryId], ordinal: int) -> tuple[EntryId, EntryId]:
    """Neighbours round a circle, then those two apart, and so on.

    Everyone's games are spread through the round, so live standings are fair at any moment, and everyone has the
    first seat in half of them, to within one.
    """
    between, first = divmod(ordinal, len(entries))
    return entries[first], entries[(first + between + 1) % len(entries)]
