"""RoboRumble's measures, from S: the mean percentage of a pair's score that a bot takes from an opponent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, isclose, sqrt
from statistics import fmean

NEIGHBOURS = 2
"""What `neighbours_a_side` gives for 5 to 16 bots. It stays for the programs that import it."""

Shares = Mapping[tuple[int, int], float]
"""(bot, opponent) -> S, from 0 to 100, for each pair that has met, both ways round."""


@dataclass(frozen=True, slots=True)
class Measures:
    aps: float
    pwin: float
    anpp: float
    vote: float


def measures(shares: Shares) -> dict[int, Measures]:
    against: dict[int, dict[int, float]] = defaultdict(dict)
    for (bot, opponent), share in shares.items():
        against[opponent][bot] = share

    own: dict[int, list[float]] = defaultdict(list)
    scaled: dict[int, list[float]] = defaultdict(list)
    votes: dict[int, float] = defaultdict(float)
    for takers in against.values():
        worst = min(takers.values())
        best = max(takers.values())
        favourites = [bot for bot, share in takers.items() if isclose(share, best)]
        for bot in favourites:
            votes[bot] += 1 / len(favourites)
        for bot, share in takers.items():
            own[bot].append(share)
            scaled[bot].append(100.0 if isclose(worst, best) else 100 * (share - worst) / (best - worst))

    return {
        bot: Measures(
            aps=fmean(taken),
            pwin=100 * fmean(share > 50 for share in taken),
            anpp=fmean(scaled[bot]),
            vote=100 * votes[bot] / len(taken),
        )
        for bot, taken in own.items()
    }


def neighbours_a_side(bots: int) -> int:
    """The problem bot index compares a bot with this many above it in rank, and as many below, as LiteRumble does."""
    return ceil(sqrt(bots) / 2)


def problem_index(shares: Shares, ranking: Sequence[int], bot: int) -> dict[int, float]:
    """For each opponent, the bot's S less the mean S of its neighbours in rank. Below zero is a problem."""
    position = ranking.index(bot)
    reach = neighbours_a_side(len(ranking))
    neighbours = [*ranking[max(0, position - reach) : position], *ranking[position + 1 :][:reach]]
    index = {}
    for opponent in ranking:
        expected = [shares[neighbour, opponent] for neighbour in neighbours if (neighbour, opponent) in shares]
        if expected and (bot, opponent) in shares:
            index[opponent] = shares[bot, opponent] - fmean(expected)
    return index
