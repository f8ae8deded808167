"""What learning is worth to `bandit` and `per-map`: the last quarter of a round robin, with and without it.

.venv/bin/python benchmarks/planet_wars_learning.py

Only the matches with a learner in them are played, since the others cannot change a learner's score. Exits with 1
unless both gain 15 points. Seeds below 10,000 were used for tuning.
"""

import argparse
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from games.seeds import derive_seed
from ringside.local.build_host import local_build_host
from workers.local import build_bot, play_bots, read_bot

LEARNERS = ("bandit", "per-map")
FIELD = (*LEARNERS, "rush", "greedy", "tree", "beam", "rulebook")
TARGET = 15


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=64)
    parser.add_argument("--maps", type=int, default=8)
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()

    build_host = local_build_host()
    bots = {name: build_bot(build_host, read_bot(f"house:{name}", GAME)) for name in FIELD}
    pairs = [pair for pair in combinations(FIELD, 2) if pair[0] in LEARNERS]
    last_quarter = range(options.rounds * 3 // 4, options.rounds)

    def scores(rounds: range, data: Path | None) -> dict[str, list[float]]:
        """Learners keep a file for each opponent, so playing a round's games in turn is the same as side by side."""
        points = defaultdict(list)
        for number in rounds:
            cycle, position = divmod(number, options.maps)
            for pair in pairs:
                names = pair[::-1] if (cycle + position) % 2 else pair
                seats = play_bots(
                    build_host,
                    GAME,
                    [bots[name] for name in names],
                    generate_map(options.first_seed + position),
                    derive_seed(options.first_seed, number, *pair),
                    learning=[data and data / name for name in names],
                    round_number=number + 1,
                ).report.seats
                if number in last_quarter:
                    for name, own, other in zip(names, seats, seats[::-1], strict=True):
                        points[name].append(50 + 50 * (other.rank - own.rank))
        return points

    with TemporaryDirectory() as data:
        learning = scores(range(options.rounds), Path(data))
    without = scores(last_quarter, None)

    print(f"Rounds {last_quarter[0] + 1} to {options.rounds}, on {options.maps} maps from seed {options.first_seed}")
    print(f"{'Bot':10} {'Games':>5} {'Learning':>9} {'Off':>6} {'Gain':>6}")
    gains = {name: fmean(learning[name]) - fmean(without[name]) for name in LEARNERS}
    for name, gain in gains.items():
        print(
            f"{name:10} {len(learning[name]):5} {fmean(learning[name]):9.1f} {fmean(without[name]):6.1f} {gain:+6.1f}"
        )
    return 0 if min(gains.values()) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
