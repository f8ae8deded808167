"""Takes the first direction that is free. Can you look further ahead?"""

import json
import sys

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def draw(**drawing: object) -> None:
    """Over your replay, where only you and the organisers see it: a line, circle, cell, text or numbers."""
    print("@draw", json.dumps(drawing), file=sys.stderr)


for line in sys.stdin:
    board = {(x, y): mark for y, row in enumerate(line.split()) for x, mark in enumerate(row)}
    x, y = next(square for square, mark in board.items() if mark == "@")
    safe = [name for name, (dx, dy) in STEPS.items() if board.get((x + dx, y + dy)) == "."]
    for name in safe:
        draw(cell=[x + STEPS[name][0], y + STEPS[name][1]], color="green")
    print(safe[0] if safe else "north", flush=True)
