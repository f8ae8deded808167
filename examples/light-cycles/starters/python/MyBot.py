"""Takes the first direction that is free. Can you look further ahead?"""

import sys

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}

for line in sys.stdin:
    board = {(x, y): mark for y, row in enumerate(line.split()) for x, mark in enumerate(row)}
    x, y = next(square for square, mark in board.items() if mark == "@")
    safe = [name for name, (dx, dy) in STEPS.items() if board.get((x + dx, y + dy)) == "."]
    print(safe[0] if safe else "north", flush=True)
