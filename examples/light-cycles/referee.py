"""Light cycles: everyone moves at once, and the last rider to hit a wall wins."""

import json
import random

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def order(do: str, **details: object) -> None:
    print(json.dumps({"do": do, **details}), flush=True)


match = json.loads(input())
rows = match["map"]["text"].split()
seats = range(match["seats"])
squares = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
width = max(map(len, rows))
height = len(rows)
free = {square for square, mark in squares.items() if mark != "#"}
walls = [(x, y) for y in range(height) for x in range(width) if (x, y) not in free]
starts = [square for square, mark in squares.items() if mark.isdigit()]
starts = starts if len(starts) >= len(seats) else sorted(free)
riders = dict(enumerate(random.Random(match["seed"]).sample(starts, len(seats))))
free -= set(riders.values())
results = [{"score": 0} for _ in seats]
order("frame", frame=[riders[seat] for seat in seats])

for turn in range(1, match["max_turns"] + 1):
    for seat, own in riders.items():
        marks = dict.fromkeys(free, ".") | dict.fromkeys(riders.values(), "x") | {own: "@"}
        board = ("".join(marks.get((x, y), "#") for x in range(width)) for y in range(height))
        order("send", seat=seat, text=" ".join(board) + "\n")
    moves = {}
    for seat, (x, y) in riders.items():
        order("receive", seat=seat, seconds=3 if turn == 1 else match["turn_seconds"])
        answer = json.loads(input())
        if step := STEPS.get("".join(answer["lines"]).strip().lower()):
            moves[seat] = (x + step[0], y + step[1])
        elif not answer["fault"]:
            results[seat] |= {"fault": "illegal", "detail": f"gave no direction on turn {turn}"}
    wanted = list(moves.values())
    riders = {seat: square for seat, square in moves.items() if square in free and wanted.count(square) == 1}
    free -= set(riders.values())
    for seat in riders:
        results[seat]["score"] = turn
    order("frame", frame=[riders.get(seat) for seat in seats])
    if len(riders) <= 1:
        break

for result in results:
    result["rank"] = 1 + sum(other["score"] > result["score"] for other in results)
ending = f"{{{min(riders)}}} was the last one riding, after {turn} turns." if len(riders) == 1 else ""
order("finish", seats=results, ending=ending, setup={"width": width, "height": height, "walls": walls})
