"""One Planet Wars bot against others, a game on each of a run of fresh maps, with seats alternating.

.venv/bin/python benchmarks/planet_wars_strength.py                       futures against four weaker house bots
.venv/bin/python benchmarks/planet_wars_strength.py --bot house:champion --both-seats --target 51 --keep DIR BOT

A bot is house:NAME, a folder, an archive or a file. The seed picks the map: a generated one, or with --maps the next
of those files. Exits with 1 if the share of wins against any opponent is under the target. Seeds below 10,000 were
used for tuning.

With --keep, each game's result and replay are saved as it ends, and the same command goes on from there. A game is
played again if a bot or its map has changed. With --both-seats the interval is of the score, and goes by pairs.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import binomtest

from games.interface import GameMap
from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from orchestrator.stats import sprt
from orchestrator.stats.scores import Z_95
from ringside.local.build_host import local_build_host
from workers.contract import digest_of
from workers.local import LocalBot, build_bot, play_bots, read_bot

WORDS = {1: "won", 0.5: "drawn", 0: "lost"}


@dataclass(frozen=True)
class Fixture:
    bot: LocalBot
    opponent: LocalBot
    seed: int
    seat: int
    game_map: GameMap
    folder: Path


@dataclass(frozen=True)
class Result:
    points: float
    faults: list[str]
    """Ours and theirs, or empty."""
    turn_ms: list[float]
    load: float


def play(fixture: Fixture) -> Result:
    inputs = [bot.program.model_dump_json() for bot in (fixture.bot, fixture.opponent)] + [fixture.game_map.text]
    name = f"{fixture.opponent.name}-{fixture.seed}-{fixture.seat + 1}-{digest_of(''.join(inputs).encode())[:8]}"
    saved = fixture.folder / f"{name}.result.json"
    if saved.exists():
        return Result(**json.loads(saved.read_text()))
    order = -1 if fixture.seat else 1
    bots = [fixture.bot, fixture.opponent][::order]
    played = play_bots(local_build_host(), GAME, bots, fixture.game_map, fixture.seed)
    ours, theirs = played.report.seats[::order]
    points = 1 if ours.rank < theirs.rank else 0.5 if ours.rank == theirs.rank else 0
    faults = [seat.detail if seat.fault else "" for seat in (ours, theirs)]
    result = Result(points, faults, ours.turn_ms[1:], os.getloadavg()[0])
    (fixture.folder / f"{name}.json.gz").write_bytes(played.files[played.report.replay])
    saved.with_suffix(".part").write_text(json.dumps(vars(result)))
    saved.with_suffix(".part").replace(saved)
    print(
        f"{name}, {fixture.game_map.name}: {WORDS[points]} on turn {played.report.turns}",
        f"thought for {sum(ours.turn_ms) / 1000:.1f} s and {sum(theirs.turn_ms) / 1000:.1f} s",
        *filter(None, faults),
        sep="; ",
        file=sys.stderr,
    )
    return result


def share_in_words(points: list[float], by_pairs: bool) -> str:
    if not by_pairs:
        low, high = binomtest(points.count(1), len(points)).proportion_ci(method="wilson")
        return f"wins {points.count(1) / len(points):.0%} (95% interval {low:.0%} to {high:.0%})"
    pairs = Counter(round(2 * (first + second)) for first, second in zip(points[::2], points[1::2], strict=True))
    counts = [pairs[halves] for halves in range(5)]
    low, high = map(sprt.score_at, sprt.estimate(counts, Z_95)[1])
    return f"score {sum(points) / len(points):.1%} (95% interval {low:.0%} to {high:.0%}; pairs {counts})"


def summary(results: list[Result], by_pairs: bool) -> str:
    points = [result.points for result in results]
    faults = [sum(bool(result.faults[side]) for result in results) for side in (0, 1)]
    turn_ms = [spent for result in results for spent in result.turn_ms]
    loads = [result.load for result in results]
    return (
        f"{', '.join(f'{points.count(value)} {word}' for value, word in WORDS.items())}; "
        f"{share_in_words(points, by_pairs)}; faults {faults[0]} and {faults[1]}; "
        f"{sum(turn_ms) / max(1, len(turn_ms)):.1f} ms a turn, at most {max(turn_ms, default=0):.0f}; "
        f"load {min(loads):.1f} to {max(loads):.1f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opponents", nargs="*", default=["house:rush", "house:rulebook", "house:tree", "house:beam"])
    parser.add_argument("--bot", default="house:futures")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--both-seats", action="store_true", help="play each map twice")
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--maps", type=Path, nargs="+", metavar="FILE", help="play these, not generated maps")
    parser.add_argument("--target", type=float, default=90, help="percent")
    parser.add_argument("--slots", type=int, default=1, help="games at once, each on a core of its own")
    parser.add_argument("--keep", "--replays", type=Path, metavar="DIR", help="for results and replays")
    options = parser.parse_args()
    if options.both_seats and options.games % 2:
        parser.error("--both-seats needs an even number of games")

    maps = [GameMap(path.stem, GAME.check_map(path.read_text("utf-8"))) for path in options.maps or ()]
    seeds = range(options.first_seed, options.first_seed + options.games // (1 + options.both_seats))
    games = [(seed, seat) for seed in seeds for seat in ((0, 1) if options.both_seats else (seed % 2,))]
    map_of = {seed: maps[seed % len(maps)] if maps else generate_map(seed) for seed in seeds}
    build_host = local_build_host()
    bot = build_bot(build_host, read_bot(options.bot, GAME))
    met = True
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.slots) as pool:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for argument in options.opponents:
            opponent = build_bot(build_host, read_bot(argument, GAME))
            fixtures = [Fixture(bot, opponent, seed, seat, map_of[seed], folder) for seed, seat in games]
            results = list(pool.map(play, fixtures))
            print(f"{bot.name} against {opponent.name}: {summary(results, options.both_seats)}", flush=True)
            met = met and 100 * sum(result.points == 1 for result in results) >= options.target * options.games
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
