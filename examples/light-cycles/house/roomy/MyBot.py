import sys

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def worth(board: dict, start: tuple) -> tuple:
    """The room to be reached from a square; then whether no rider can take it too; then how snug it is."""
    beside = [board.get((start[0] + dx, start[1] + dy)) for dx, dy in STEPS.values()]
    reached = set()
    edge = {start}
    while edge := {square for square in edge - reached if board.get(square) == "."}:
        reached |= edge
        edge = {(x + dx, y + dy) for x, y in edge for dx, dy in STEPS.values()}
    return len(reached), "x" not in beside, -beside.count(".")


for line in sys.stdin:
    board = {(x, y): mark for y, row in enumerate(line.split()) for x, mark in enumerate(row)}
    x, y = next(square for square, mark in board.items() if mark == "@")
    worths = {name: worth(board, (x + dx, y + dy)) for name, (dx, dy) in STEPS.items()}
    print(max(worths, key=worths.get), flush=True)
