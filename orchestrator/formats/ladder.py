from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, permutations
from math import ceil
from random import Random

from .fixtures import EntryId, Fixture, MapId
from .groups import Meetings

PLACEMENT_GAMES = 4
"""A version is new until it has played this many."""
CHOICE = 3
"""For each seat to be filled, this many of the nearest in rating are considered."""

LADDER_RULE = (
    f"Every bot plays in every round, against bots close to it in rating. A new version plays {PLACEMENT_GAMES} games "
    "first, and earns a rating of its own. Only games that end before the ladder closes count; a version that has not "
    f"finished its {PLACEMENT_GAMES} by then is ranked by the one that it replaced."
)


@dataclass(frozen=True)
class LadderEntry:
    entry: EntryId
    rating: float
    games: int


def ladder(
    rungs: Sequence[LadderEntry], seats: int, maps: Sequence[MapId], number: int, meetings: Meetings, seed: int
) -> Iterator[Fixture]:
    """New versions' placement games, then a game for everyone who has not had one in this round."""
    chance = Random(seed)
    met = Counter(meetings)
    drawn = Counter[EntryId]()
    ordinals = count()
    rungs = chance.sample(rungs, len(rungs))
    opponents = min(seats, len(rungs)) - 1

    def fixture(host: LadderEntry) -> Fixture:
        # When a ladder opens all are equally near, and the same few must not be everyone's opponents.
        others = sorted(
            (player for player in rungs if player is not host),
            key=lambda player: (abs(player.rating - host.rating), met[host.entry, player.entry], drawn[player.entry]),
        )
        # Few bots would all be "nearest", so the choice never takes in more than the nearer half.
        near = others[: max(min(CHOICE * opponents, ceil(len(others) / 2)), opponents + 1)]
        near.sort(key=lambda player: (drawn[player.entry], met[host.entry, player.entry]))
        group = [player.entry for player in (host, *near[:opponents])]
        chance.shuffle(group)
        map_id = maps[(number - 1 + drawn[host.entry]) % len(maps)]
        drawn.update(group)
        met.update(permutations(group, 2))
        return Fixture(next(ordinals), map_id, tuple(group))

    for games in range(1, PLACEMENT_GAMES + 1):
        yield from (fixture(player) for player in rungs if player.games + drawn[player.entry] < games)
    yield from (fixture(player) for player in rungs if not drawn[player.entry])
