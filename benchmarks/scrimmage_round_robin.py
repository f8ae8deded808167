"""Scrimmage's house bots against each other, in sandboxes: results, draws, seats and thinking times.

Usage: scrimmage_round_robin.py GAMES [BOT,BOT…]
"""

import sys
from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean

from games.registry import find_game
from ringside.local.build_host import local_build_host
from workers import local

FIRST_SEED = 1000


def main(games: int, pairs: list[tuple[str, ...]]) -> None:
    game = find_game("scrimmage")
    build_host = local_build_host()
    bots = {name: local.build_bot(build_host, local.read_bot(f"house:{name}", game)) for name in game.house_bots}
    times: dict[str, list[float]] = defaultdict(list)
    for pair in pairs or combinations(bots, 2):
        counts: Counter[str] = Counter()
        for number in range(games):
            names = pair if number % 2 == 0 else pair[::-1]
            game_map = game.maps()[number // 2 % len(game.maps())]
            played = local.play_bots(build_host, game, [bots[name] for name in names], game_map, FIRST_SEED + number)
            first, second = played.report.seats
            if first.rank == second.rank:
                counts["draws"] += 1
            else:
                counts[names[0] if first.rank == 1 else names[1]] += 1
                counts["first seat"] += first.rank == 1
            for name, seat in zip(names, played.report.seats, strict=True):
                counts["touchdowns"] += int(seat.score)
                counts["faults"] += bool(seat.fault)
                times[name] += seat.turn_ms
        print(" v ".join(pair), dict(sorted(counts.items())), flush=True)
    for name, each in times.items():
        print(f"{name}: {fmean(each):.1f} ms an action, and at most {max(each):.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]), [tuple(pair.split(",")) for pair in sys.argv[2:]])
