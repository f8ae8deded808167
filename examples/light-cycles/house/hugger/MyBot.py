import sys

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}

for line in sys.stdin:
    board = {(x, y): mark for y, row in enumerate(line.split()) for x, mark in enumerate(row)}
    exits = {(x, y): sum(board.get((x + dx, y + dy)) == "." for dx, dy in STEPS.values()) for x, y in board}
    x, y = next(square for square, mark in board.items() if mark == "@")
    safe = {name: exits[x + dx, y + dy] or 9 for name, (dx, dy) in STEPS.items() if board.get((x + dx, y + dy)) == "."}
    print(min(safe, key=safe.get, default="north"), flush=True)
