"""How long each round of a Swiss takes to pair, with results drawn from the bots' strengths.

python benchmarks/swiss_pairing.py [BOTS]
"""

import sys
import time
from dataclasses import replace
from random import Random

from orchestrator.formats.swiss import SwissEntry, swiss, usual_rounds


def main(count: int) -> None:
    chance = Random(1)
    entries = {entry: SwissEntry(entry, 0) for entry in range(count)}
    for number in range(1, usual_rounds(count) + 1):
        began = time.process_time()
        drawn = swiss(list(entries.values()), [0], number)
        seconds = time.process_time() - began
        rematches = 0
        for first, second in (fixture.seats for fixture in drawn.fixtures):
            rematches += second in entries[first].met
            points = chance.choices([1, 0.5, 0], [second + 1, count / 5, first + 1])[0]
            for own, other, won, lead in ((first, second, points, 1), (second, first, 1 - points, -1)):
                one = entries[own]
                entries[own] = SwissEntry(own, one.points + won, one.met | {other}, one.seat_lead + lead, one.byes)
        if drawn.bye is not None:
            one = entries[drawn.bye]
            entries[drawn.bye] = replace(one, points=one.points + 1, byes=one.byes + 1)
        lead = max(abs(one.seat_lead) for one in entries.values())
        print(f"Round {number}: {seconds:.2f} s of CPU, {rematches} rematches, seats at most {lead} apart")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
