"""RoboRumble's APS for house robots in ten-robot melees with Robocode's samples.

.venv/bin/python benchmarks/robocode_melee.py                                  minimum-risk and nine samples
.venv/bin/python benchmarks/robocode_melee.py minimum-risk antigravity corners  all three, and seven samples

Exits with 1 unless the first robot named has the best APS. Seeds below 1000 were used for tuning.
"""

import argparse
import sys
from collections import defaultdict
from itertools import permutations
from statistics import fmean, stdev

from games.interface import GameMap
from games.robocode.battlefields import Battlefield
from games.robocode.game import GAME
from ringside.local.build_host import local_build_host
from workers.local import build_bot, play_bots, read_bot

SAMPLES = ["walls", "spinbot", "tracker", "crazy", "ramfire", "corners", "trackfire", "fire", "first"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("robots", nargs="*", default=["minimum-risk"], help="house robots' names")
    parser.add_argument("--battles", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()

    names = [*options.robots, *(f"sample-{name}" for name in SAMPLES)][:10]
    build_host = local_build_host()
    field = GameMap("1000x1000", Battlefield(1000, 1000, options.rounds).text)
    bots = [build_bot(build_host, read_bot(f"house:{name}", GAME)) for name in names]
    aps = defaultdict(list)
    survived = defaultdict(int)
    faults = defaultdict(int)
    for seed in range(options.first_seed, options.first_seed + options.battles):
        seats = play_bots(build_host, GAME, bots, field, seed).report.seats
        shares = defaultdict(list)
        for (number, one), (_, other) in permutations(enumerate(seats), 2):
            shares[number].append(100 * one.score / (one.score + other.score) if one.score + other.score else 50)
        for number, seat in enumerate(seats):
            aps[number].append(fmean(shares[number]))
            survived[number] += seat.rounds_first
            faults[number] += bool(seat.fault)

    order = sorted(aps, key=lambda number: -fmean(aps[number]))
    print(f"{options.battles} battles of {options.rounds} rounds on 1000x1000, seeds from {options.first_seed}")
    print(f"{'Robot':20} {'APS':>6} {'±SE':>5} {'Survival':>9} {'Faults':>7}")
    for number in order:
        error = stdev(aps[number]) / options.battles**0.5 if options.battles > 1 else float("nan")
        survival = survived[number] / (options.battles * options.rounds)
        print(f"{names[number]:20} {fmean(aps[number]):6.1f} {error:5.1f} {survival:9.0%} {faults[number]:7}")
    return int(order[0] != 0)


if __name__ == "__main__":
    sys.exit(main())
