"""Do the seven competition bots finish a round robin, each in its sandbox and on the real clock?

.venv/bin/python -m benchmarks.microrts_round_robin [MAP]
"""

import sys
from itertools import combinations

from games.interface import GameMap
from games.microrts.game import GAME
from tests.games.microrts.competition import competition_uploads
from workers.local import build_bot, ensure_runtime, open_build_host, play_bots


def main(map_name: str = "basesWorkers8x8A") -> None:
    host = open_build_host()
    ensure_runtime(host, GAME, print)
    bots = [build_bot(host, upload) for upload in competition_uploads().values()]
    faults = 0
    for seed, pair in enumerate(combinations(bots, 2)):
        seated = pair[::-1] if seed % 2 else pair
        report = play_bots(host, GAME, seated, GameMap(map_name, map_name), seed).report
        faults += sum(bool(seat.fault) for seat in report.seats)
        spare = [round(sum(max(0, ms - 120) for ms in seat.turn_ms[1:]) / 1000, 2) for seat in report.seats]
        ending = report.ending.format(*(bot.name for bot in seated))
        print(
            f"{seated[0].name} v {seated[1].name}: {report.turns} cycles. {ending} Spare time used: {spare}", flush=True
        )
    print(f"{faults} faults")


if __name__ == "__main__":
    main(*sys.argv[1:])
