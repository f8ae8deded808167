from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, permutations
from math import ceil, inf
from random import Random

from .fixtures import EntryId, Fixture, MapId
from .groups import Meetings

PLACEMENT_GAMES = 4
"""A version is new until it has played this many."""
CHOICE = 3
"""For each seat to be filled, this many of the nearest in rating are considered."""
EQUALS_SEEN = 24
"""Of more bots than this with the very same rating, only those who have waited longest are considered."""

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


class _Levels:
    """The bots by rating, so that finding one's neighbours costs the same on a ladder of any size."""

    def __init__(self, rungs: Sequence[LadderEntry]) -> None:
        self._ratings = sorted({player.rating for player in rungs})
        places = {rating: place for place, rating in enumerate(self._ratings)}
        self._place_of = {player.entry: places[player.rating] for player in rungs}
        self._waiting = [OrderedDict[EntryId, None]() for _ in self._ratings]
        for entry, place in self._place_of.items():
            self._waiting[place][entry] = None

    def around(self, host: EntryId, wanted: int) -> list[tuple[float, EntryId]]:
        """At least so many of the nearest others, if there are, each after its distance."""
        found: list[tuple[float, EntryId]] = []
        for distance, place in self._outwards(self._place_of[host]):
            if len(found) >= wanted and distance > found[-1][0]:
                break
            equals = islice(self._waiting[place], max(EQUALS_SEEN, wanted + 1))
            found += [(distance, entry) for entry in equals if entry != host]
        return found

    def send_to_back(self, entry: EntryId) -> None:
        self._waiting[self._place_of[entry]].move_to_end(entry)

    def _outwards(self, start: int) -> Iterator[tuple[float, int]]:
        ratings = self._ratings
        below, above = start - 1, start
        while below >= 0 or above < len(ratings):
            down = ratings[start] - ratings[below] if below >= 0 else inf
            up = ratings[above] - ratings[start] if above < len(ratings) else inf
            if down < up:
                yield down, below
                below -= 1
            else:
                yield up, above
                above += 1


def ladder(
    rungs: Sequence[LadderEntry], seats: int, maps: Sequence[MapId], number: int, meetings: Meetings, seed: int
) -> Iterator[Fixture]:
    """New versions' placement games, then a game for everyone who has not had one in this round."""
    chance = Random(seed)
    met = Counter(meetings)
    ordinals = count()
    rungs = chance.sample(rungs, len(rungs))
    lots = {player.entry: lot for lot, player in enumerate(rungs)}
    drawn = dict.fromkeys(lots, 0)
    levels = _Levels(rungs)
    opponents = min(seats, len(rungs)) - 1
    # Few bots would all be "nearest", so the choice never takes in more than the nearer half.
    choice = max(min(CHOICE * opponents, ceil((len(rungs) - 1) / 2)), opponents + 1)

    def fixture(host: EntryId) -> Fixture:
        # When a ladder opens all are equally near, and the same few must not be everyone's opponents.
        others = sorted(
            (distance, met.get((host, entry), 0), drawn[entry], lots[entry], entry)
            for distance, entry in levels.around(host, choice)
        )
        near = [entry for *_, entry in others[:choice]]
        near.sort(key=lambda entry: (drawn[entry], met.get((host, entry), 0)))
        group = [host, *near[:opponents]]
        chance.shuffle(group)
        map_id = maps[(number - 1 + drawn[host]) % len(maps)]
        for entry in group:
            drawn[entry] += 1
            levels.send_to_back(entry)
        met.update(permutations(group, 2))
        return Fixture(next(ordinals), map_id, tuple(group))

    for games in range(1, PLACEMENT_GAMES + 1):
        yield from (fixture(player.entry) for player in rungs if player.games + drawn[player.entry] < games)
    yield from (fixture(player.entry) for player in rungs if not drawn[player.entry])
