"""Picks the lowest number that no opponent picked last turn."""

import json
import sys


def draw(**drawing: object) -> None:
    """Over your replay, where only you and the organisers see it: a line, circle, cell, text or numbers."""
    print("@draw", json.dumps(drawing), file=sys.stderr)


for line in sys.stdin:
    taken = {int(word) for word in line.split()}
    free = set(range(1, 10)) - taken
    draw(text=f"Free: {sorted(free)}")
    print(min(free), flush=True)
