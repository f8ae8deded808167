"""What its book is worth to `mimic`, against deterministic opponents whose defeat on the map is in it.

.venv/bin/python benchmarks/planet_wars_mimic.py

`futures` plays each opponent once on each fresh map, and its wins go into a new book. The mimic then meets the losers
from the same seat, from the other seat, under an alias, and with no book. Exits with 1 unless it wins 90% of the games
in which it has the book. Seeds below 10,000 were used for tuning.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from games import bundles
from games.matches.replays import read_replay
from games.planet_wars.game import GAME
from games.planet_wars.generator import generate_map
from ringside.local.build_host import local_build_host
from workers.local import LocalBot, Upload, build_bot, play_bots, read_bot

OPPONENTS = ("greedy", "tree", "beam", "rulebook")
TARGET = 0.9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--maps", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()

    build_host = local_build_host()
    folders = GAME.house_bots["mimic"].folders
    teacher, *opponents = (build_bot(build_host, read_bot(f"house:{name}", GAME)) for name in ("futures", *OPPONENTS))
    code = {path: content for path, content in bundles.files_in(folders).items() if not path.startswith("book/")}
    sys.path.insert(0, str(folders[-1]))
    beaten = []
    with TemporaryDirectory() as folder:
        book = import_module("build_book").Book(f"{folder}/book")
        for seed in range(options.first_seed, options.first_seed + options.maps):
            for opponent in opponents:
                played = play_bots(build_host, GAME, [teacher, opponent], generate_map(seed), seed)
                if [seat.rank for seat in played.report.seats] == [1, 2]:
                    result = {"id": str(len(beaten)), "seats": [{"rank": 1}, {"handle": opponent.name, "version": 1}]}
                    book.add(result, read_replay(played.files[played.report.replay]))
                    beaten.append((opponent, seed))
        book.save()
        mimic, bookless = (
            build_bot(build_host, Upload("mimic", "mimic.tar.gz", bundles.pack(files)))
            for files in (code | bundles.files_in([Path(folder)]), code)
        )

    def wins(first: LocalBot, second: LocalBot, seed: int, seat: int) -> bool:
        seats = play_bots(build_host, GAME, [first, second], generate_map(seed), seed).report.seats
        return seats[seat].rank < seats[1 - seat].rank

    won: Counter[str] = Counter()
    for opponent, seed in beaten:
        won["Same seat"] += wins(mimic, opponent, seed, 0)
        won["Other seat"] += wins(opponent, mimic, seed, 1)
        won["Opponent under an alias"] += wins(mimic, replace(opponent, name="stranger"), seed, 0)
    without = sum(wins(bookless, opponent, seed, 0) for opponent, seed in beaten)

    print(f"{len(beaten)} defeats in the book, on {options.maps} maps from seed {options.first_seed}")
    for case, count in [*won.items(), ("No book", without)]:
        print(f"{case:25} {count:4} won {count / len(beaten):5.0%}")
    return 0 if min(won.values()) >= TARGET * len(beaten) else 1


if __name__ == "__main__":
    sys.exit(main())
