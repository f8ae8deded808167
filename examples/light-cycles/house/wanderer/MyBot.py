import os
import random
import sys

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
random.seed(os.environ["RINGSIDE_SEED"])
heading = random.choice(list(STEPS))

for line in sys.stdin:
    board = {(x, y): mark for y, row in enumerate(line.split()) for x, mark in enumerate(row)}
    x, y = next(square for square, mark in board.items() if mark == "@")
    safe = [name for name, (dx, dy) in STEPS.items() if board.get((x + dx, y + dy)) == "."]
    if safe and heading not in safe:
        heading = random.choice(safe)
    print(heading, flush=True)
