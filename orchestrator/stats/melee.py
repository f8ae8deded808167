"""RoboRumble's measures, from S: the mean percentage of a pair's score that a bot takes from an opponent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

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
    pairs = np.array(list(shares), np.int64).reshape(-1, 2)
    bots, figures = measured(pairs[:, 0], pairs[:, 1], np.array(list(shares.values()), np.float64))
    return {bot: Measures(*own) for bot, own in zip(bots.tolist(), figures.tolist(), strict=True)}


def measured(
    takers: NDArray[np.int64], opponents: NDArray[np.int64], shares: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """`measures` in arrays: the bots in order, and for each a row with the fields of `Measures`."""
    bots, own = np.unique(takers, return_inverse=True)
    others, other = np.unique(opponents, return_inverse=True)
    worst = np.full(len(others), np.inf)
    best = np.full(len(others), -np.inf)
    np.minimum.at(worst, other, shares)
    np.maximum.at(best, other, shares)
    is_favourite = np.isclose(shares, best[other], rtol=1e-9, atol=0)
    all_level = np.isclose(worst, best, rtol=1e-9, atol=0)[other]
    scaled = np.where(all_level, 1, (shares - worst[other]) / np.where(all_level, 1, (best - worst)[other]))
    votes = np.where(is_favourite, 1 / np.bincount(other, is_favourite)[other], 0)
    sums = [np.bincount(own, figure) for figure in (shares, np.where(shares > 50, 100, 0), 100 * scaled, 100 * votes)]
    return bots, np.column_stack(sums) / np.bincount(own)[:, None]


def neighbours_a_side(bots: int) -> int:
    """The problem bot index compares a bot with this many above it in rank, and as many below, as LiteRumble does."""
    return ceil(sqrt(bots) / 2)


def neighbours_of(ranking: Sequence[int], bot: int) -> list[int]:
    position = ranking.index(bot)
    reach = neighbours_a_side(len(ranking))
    return [*ranking[max(0, position - reach) : position], *ranking[position + 1 :][:reach]]


def problem_index(shares: Shares, ranking: Sequence[int], bot: int) -> dict[int, float]:
    """For each opponent, the bot's S less the mean S of its neighbours in rank. Below zero is a problem."""
    neighbours = neighbours_of(ranking, bot)
    index = {}
    for opponent in (opponent for opponent in ranking if (bot, opponent) in shares):
        if expected := [shares[neighbour, opponent] for neighbour in neighbours if (neighbour, opponent) in shares]:
            index[opponent] = shares[bot, opponent] - fmean(expected)
    return index
