"""How often the sequential test is wrong, on simulated bots whose true difference is known.

python benchmarks/false_verdicts.py [TESTS]
"""

import sys
from collections.abc import Iterator
from math import sqrt
from random import Random
from statistics import fmean

from orchestrator.stats.sprt import Bounds, Evidence, Verdict, estimate, score_at, weigh

WORLDS = {"independent games": (0.0, 0.0), "40% draws": (0.4, 0.0), "seat decides 60% of maps": (0.0, 0.6)}
"""The share of games that are drawn, and the share of pairs that one seat wins whoever sits in it."""


def simulate(random: Random, elo: float, draws: float, lopsided: float, bounds: Bounds) -> Evidence:
    """One test, with no cap on games, of a candidate that is truly `elo` stronger."""
    win = (score_at(elo) - lopsided / 2) / (1 - lopsided) - draws / 2

    def game() -> float:
        roll = random.random()
        return 1.0 if roll < win else 0.5 if roll < win + draws else 0.0

    def pairs() -> Iterator[float]:
        while True:
            yield 1.0 if random.random() < lopsided else game() + game()

    return weigh(pairs(), bounds)


def main(tests: int = 5000) -> None:
    bounds = Bounds()
    print(f"{tests} tests a row, bounds {bounds.elo0:g} and {bounds.elo1:g}")
    for name, world in WORLDS.items():
        for elo, wrong in ((bounds.elo0, Verdict.STRONGER), (25, None), (bounds.elo1, Verdict.NOT_STRONGER)):
            random = Random(f"{name} {elo}")
            runs = [simulate(random, elo, *world, bounds) for _ in range(tests)]
            rate = fmean(run.verdict == wrong for run in runs)
            covered = fmean(low <= elo <= high for _, (low, high) in (estimate(run.counts) for run in runs))
            print(
                f"{name:26} true {elo:+3.0f}: false verdicts {rate:.1%} ± {1.96 * sqrt(rate * (1 - rate) / tests):.1%},"
                f" {fmean(run.games for run in runs):.0f} games, interval covers {covered:.1%}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
