"""Counts its games against each opponent, and crashes if the count is not that of the rounds so far.

How it plays depends on the count, and what it writes depends on the game, so no slip in either goes unseen.
"""

import os
import sys
import time
import zlib
from pathlib import Path

name, opponent = os.environ["RINGSIDE_NAME"], os.environ["RINGSIDE_OPPONENTS"]
memory = Path("read", opponent)
games = memory.read_text().splitlines() if memory.exists() else []
assert len(games) == int(os.environ["RINGSIDE_ROUND"]) - 1, games
assert not os.listdir("write")

time.sleep(0.15)  # Long enough for a test to catch it playing.
seen, planets = zlib.crc32(repr([name, games, os.environ["RINGSIDE_SEED"]]).encode()), []
for line in sys.stdin:
    seen = zlib.crc32(line.encode(), seen)
    if line.startswith("P"):
        planets.append([int(field) for field in line.split()[3:5]])
    elif line.startswith("go"):
        Path("write", opponent).write_text("\n".join([*games, f"{len(games) + 1} {seen}"]))
        for source, (owner, ships) in enumerate(planets):
            if owner == 1 and ships > 1 and source != seen % len(planets):
                print(source, seen % len(planets), ships // 2)
        print("go", flush=True)
        planets = []
