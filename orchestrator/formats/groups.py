"""A round robin for games of more than two seats."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, permutations
from math import ceil
from random import Random

from .fixtures import EntryId, Fixture, MapId

Meetings = Mapping[tuple[EntryId, EntryId], int]
"""How often each pair has been drawn together so far, both ways round."""
Tally = Counter[tuple[EntryId, EntryId]]

SWAPS_PER_ENTRY = 20
LARGE_FIELD = 200
"""In a larger field few bots meet twice by chance, so less care is taken to prevent it."""
POOL = 40
"""A large field is dealt by lot into pools of about this many, and each pool into matches."""


def groups(
    entries: Sequence[EntryId], seats: int, maps: Sequence[MapId], number: int, meetings: Meetings, seed: int
) -> Iterator[Fixture]:
    """The fewest full matches in which everyone plays, each drawn from those who have met least."""
    cycle, position = divmod(number - 1, len(maps))
    if len(entries) <= seats:
        # Turning by round alone could tie a bot's seat to the map.
        turn = (cycle + position) % len(entries)
        yield Fixture(0, maps[position], (*entries[turn:], *entries[:turn]))
        return

    chance = Random(seed)
    met = Counter(meetings)
    experience = Counter[EntryId]()
    for (entry, _), count in met.items():
        experience[entry] += count
    drawn = [group for pool in _pools(entries, seats, chance) for group in _draw(pool, seats, met, experience, chance)]
    for _ in range(SWAPS_PER_ENTRY * min(len(entries), LARGE_FIELD)):
        first, second = chance.sample(drawn, 2)
        _try_swap(first, second, met, chance)
    for ordinal, group in enumerate(drawn):
        yield Fixture(ordinal, maps[position], tuple(chance.sample(group, seats)))


def _pools(entries: Sequence[EntryId], seats: int, chance: Random) -> list[Sequence[EntryId]]:
    """All but the last fill whole matches."""
    size = seats * ceil(POOL / seats)
    if len(entries) <= max(LARGE_FIELD, size):
        return [entries]
    dealt = chance.sample(entries, len(entries))
    starts = range(0, len(dealt) - size + 1, size)
    return [dealt[start:end] for start, end in pairwise([*starts, len(dealt)])]


def _draw(
    entries: Sequence[EntryId], seats: int, met: Tally, experience: Counter[EntryId], chance: Random
) -> Iterator[list[EntryId]]:
    """Seats left over in the last match go to those who have played least."""
    games = Counter[EntryId]()
    for _ in range(ceil(len(entries) / seats)):
        familiarity = dict.fromkeys(chance.sample(entries, len(entries)), 0)
        group: list[EntryId] = []
        while len(group) < seats:
            chosen = min(familiarity, key=lambda entry: (games[entry], experience[entry], familiarity[entry]))
            group.append(chosen)
            del familiarity[chosen]
            for entry in familiarity:
                familiarity[entry] += met[entry, chosen]
        games.update(group)
        met.update(permutations(group, 2))
        yield group


def _try_swap(ones: list[EntryId], others: list[EntryId], met: Tally, chance: Random) -> None:
    """The last group is whoever was left. Swaps that lower the sum of squared meetings even that out."""
    one = chance.choice(ones)
    other = chance.choice(others)
    if one in others or other in ones:
        return
    moves = [(one, other, stayer) for stayer in ones if stayer != one and stayer not in others]
    moves += [(other, one, stayer) for stayer in others if stayer != other and stayer not in ones]
    if sum(met[comer, stayer] + 1 - met[leaver, stayer] for leaver, comer, stayer in moves) > 0:
        return
    for leaver, comer, stayer in moves:
        met.subtract([(leaver, stayer), (stayer, leaver)])
        met.update([(comer, stayer), (stayer, comer)])
    ones[ones.index(one)], others[others.index(other)] = other, one
