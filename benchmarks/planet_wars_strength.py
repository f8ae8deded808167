"""One Planet Wars bot against others, a game on each of a run of fresh maps, with seats alternating.

.venv/bin/python benchmarks/planet_wars_strength.py                       futures against four weaker house bots
.venv/bin/python benchmarks/planet_wars_strength.py --bot house:futures-max --games 40 --target 50 BOT...

A bot is house:NAME, a folder, an archive or a file. The seed picks the map: a generated one, or with --maps the next
of those files. Exits with 1 if the share of wins against any opponent is under the target. Seeds below 10,000 were
used for tuning.
"""

import argparse
import os
import sys
from pathlib import Path

from scipy.stats import binomtest

from games.interface import GameMap
from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from ringside.local.build_host import local_build_host
from workers.local import build_bot, play_bots, read_bot


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opponents", nargs="*", default=["house:rush", "house:rulebook", "house:tree", "house:beam"])
    parser.add_argument("--bot", default="house:futures")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--maps", type=Path, nargs="+", metavar="FILE", help="play these, not generated maps")
    parser.add_argument("--target", type=float, default=90, help="percent")
    parser.add_argument("--replays", type=Path, help="a folder to keep the replays in")
    options = parser.parse_args()

    maps = [GameMap(path.stem, GAME.check_map(path.read_text("utf-8"))) for path in options.maps or ()]
    build_host = local_build_host()
    met = True
    bot = build_bot(build_host, read_bot(options.bot, GAME))
    for argument in options.opponents:
        opponent = build_bot(build_host, read_bot(argument, GAME))
        results = []
        faults = [0, 0]
        turn_ms = []
        loads = []
        for seed in range(options.first_seed, options.first_seed + options.games):
            order = -1 if seed % 2 else 1
            game_map = maps[seed % len(maps)] if maps else generate_map(seed)
            played = play_bots(build_host, GAME, [bot, opponent][::order], game_map, seed)
            ours, theirs = played.report.seats[::order]
            results.append("won" if ours.rank < theirs.rank else "drawn" if ours.rank == theirs.rank else "lost")
            faults = [faults[0] + bool(ours.fault), faults[1] + bool(theirs.fault)]
            turn_ms += ours.turn_ms[1:]
            loads.append(os.getloadavg()[0])
            print(
                f"{opponent.name}, seed {seed}, {game_map.name}: {results[-1]} on turn {played.report.turns}; "
                f"thought for {sum(ours.turn_ms) / 1000:.1f} s and {sum(theirs.turn_ms) / 1000:.1f} s",
                *(seat.detail for seat in (ours, theirs) if seat.fault),
                sep="; ",
                file=sys.stderr,
            )
            if options.replays:
                options.replays.mkdir(parents=True, exist_ok=True)
                (options.replays / f"{opponent.name}-{seed}.json.gz").write_bytes(played.files[played.report.replay])
        wins = results.count("won")
        low, high = binomtest(wins, options.games).proportion_ci(method="wilson")
        print(
            f"{bot.name} against {opponent.name}: {wins} won, {results.count('drawn')} drawn, "
            f"{results.count('lost')} lost; wins {wins / options.games:.0%} (95% interval {low:.0%} to {high:.0%}); "
            f"faults {faults[0]} and {faults[1]}; {sum(turn_ms) / max(1, len(turn_ms)):.1f} ms a turn, at most "
            f"{max(turn_ms, default=0):.0f}; load {min(loads):.1f} to {max(loads):.1f}",
            flush=True,
        )
        met = met and 100 * wins >= options.target * options.games
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
