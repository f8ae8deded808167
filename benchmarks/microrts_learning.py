"""What learning is worth to `q-learner` and `modeller`: the same games, with their files kept and without.

.venv/bin/python -m benchmarks.microrts_learning [--sandboxes]

Each round has a fresh generated map, and one game against each of the engine's rushes. Both bots share a JVM, unless
--sandboxes asks for real matches, which are slower. Exits with 1 unless both gain 15 points over
all the rounds. Seeds below 10,000 were used for tuning.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from games.microrts.game import ENGINE_BOTS, GAME, LEARNERS
from games.microrts.maps import generate_map
from tests.games.microrts.one_jvm import bot, one_jvm
from workers.building.build_host import BuildHost
from workers.local import build_bot, ensure_runtime, limits_for, open_build_host, play_bots, read_bot

RUSHES = ("worker-rush", "light-rush", "heavy-rush", "ranged-rush")
TARGET = 15
Play = Callable[[str, int, int, str], float]
"""From the opponent, the seed, the learner's seat and the name of its folder, to its points out of 100."""


@contextmanager
def in_one_jvm(host: BuildHost, learner: str) -> Iterator[Play]:
    with one_jvm(host, GAME.house_bots[learner].all_files()) as engine:

        def play(opponent: str, seed: int, seat: int, folder: str) -> float:
            bots = [bot(ENGINE_BOTS[opponent][0])]
            bots.insert(seat, bot("MyBot", folder, RINGSIDE_OPPONENTS=opponent, RINGSIDE_SEED=f"{seed} {opponent}"))
            return {seat: 100, -1: 50}.get(engine(generate_map(seed).text, *bots)["winner"], 0)

        yield play


@contextmanager
def in_sandboxes(host: BuildHost, learner: str) -> Iterator[Play]:
    built = {name: build_bot(host, read_bot(f"house:{name}", GAME)) for name in (learner, *RUSHES)}
    with tempfile.TemporaryDirectory() as top:

        def play(opponent: str, seed: int, seat: int, folder: str) -> float:
            Path(top, folder).mkdir(exist_ok=True)
            step = -1 if seat else 1
            bots = [built[learner], built[opponent]][::step]
            folders = [Path(top, folder), None][::step]
            own_seed = seed * len(RUSHES) + RUSHES.index(opponent)
            report = play_bots(host, GAME, bots, generate_map(seed), own_seed, limits_for(GAME), folders).report
            own, other = report.seats[::step]
            return 50 + 50 * (other.rank - own.rank)

        yield play


def season(play: Play, seeds: range, learning: bool) -> list[float]:
    return [
        play(opponent, seed, seed % 2, f"kept-{seeds.start}" if learning else f"fresh-{seed}")
        for seed, opponent in product(seeds, RUSHES)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seasons", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--bots", nargs="+", default=list(LEARNERS))
    parser.add_argument("--sandboxes", action="store_true")
    asked = parser.parse_args()
    host = open_build_host()
    ensure_runtime(host, GAME, print)
    starts = range(asked.seed, asked.seed + asked.seasons * asked.rounds, asked.rounds)
    seasons = [range(start, start + asked.rounds) for start in starts]
    reached = True
    for learner in asked.bots:
        with (in_sandboxes if asked.sandboxes else in_one_jvm)(host, learner) as play:
            kept = [season(play, seeds, learning=True) for seeds in seasons]
            fresh = [fmean(season(play, seeds, learning=False)) for seeds in seasons]
        gains = [fmean(points) - without for points, without in zip(kept, fresh, strict=True)]
        error = f" ± {stdev(gains) / len(gains) ** 0.5:.1f}" if len(gains) > 1 else ""
        late = fmean(fmean(points[len(points) // 2 :]) for points in kept)
        print(
            f"{learner}: {fmean(fresh):.1f}% without learning, {fmean(map(fmean, kept)):.1f}% with it "
            f"({late:.1f}% in the second half). "
            f"Gain {fmean(gains):.1f}{error}, in {sum(map(len, kept))} games each way.",
            flush=True,
        )
        reached &= fmean(gains) >= TARGET
    sys.exit(0 if reached else 1)


if __name__ == "__main__":
    main()
