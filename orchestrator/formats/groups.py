"""A round robin for games of more than two seats."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import ceil
from random import Random

from .fixtures import EntryId, Fixture, MapId

Meetings = Mapping[tuple[EntryId, EntryId], int]
"""How often each pair has been drawn together so far, both ways round."""
Tally = Counter[tuple[EntryId, EntryId]]

SWAPS_PER_ENTRY = 20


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
    drawn = list(_draw(entries, seats, met, chance))
    for _ in range(SWAPS_PER_ENTRY * len(entries)):
        first, second = chance.sample(drawn, 2)
        _try_swap(first, second, met, chance)
    for ordinal, group in enumerate(drawn):
        yield Fixture(ordinal, maps[position], tuple(chance.sample(group, seats)))


def _draw(entries: Sequence[EntryId], seats: int, met: Tally, chance: Random) -> Iterator[list[EntryId]]:
    """Seats left over in the last match go to those who have played least."""
    experience = Counter[EntryId]()
    games = Counter[EntryId]()
    for (entry, _), count in met.items():
        experience[entry] += count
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
