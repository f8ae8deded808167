"""Knapsack: the bot names the items to pack, and scores their value if they fit."""

import json
import random

ITEMS = 60


def order(do: str, **details: object) -> None:
    print(json.dumps({"do": do, **details}), flush=True)


def generated(seed: int) -> list[list[int]]:
    """Value follows size closely, which is what makes a greedy choice go wrong."""
    chance = random.Random(seed)
    sizes = [(chance.randint(5, 100), chance.randint(5, 100)) for _ in range(ITEMS)]
    limits = [sum(column) // 4 for column in zip(*sizes)]
    return [limits, *([weight + volume + chance.randint(0, 40), weight, volume] for weight, volume in sizes)]


match = json.loads(input())
text = match["map"]["text"]
if text.startswith("generated "):
    rows = generated(int(text.split()[1]))
else:
    rows = [[int(word) for word in line.split()] for line in text.splitlines() if line.strip()]
limits = rows[0][:2]
items = [[*row, 0][:3] for row in rows[1:]]
order("frame", frame=[])
order("send", seat=0, text=json.dumps({"limits": limits, "items": items}) + "\n")
order("receive", seat=0)
answer = json.loads(input())

numbers = {str(number): number for number in range(len(items))}
words = set("".join(answer["lines"]).split())
packed = sorted(numbers[word] for word in words if word in numbers)
value, weight, volume = (sum(items[number][column] for number in packed) for column in range(3))
result: dict[str, object] = {"rank": 1, "score": 0}
if len(packed) < len(words):
    result |= {"fault": "illegal", "detail": "named an item that does not exist"}
elif weight > limits[0] or volume > limits[1]:
    result |= {"fault": "illegal", "detail": "packed more than the bag holds"}
elif not answer["fault"]:
    result["score"] = value
order("frame", frame=packed)
order("finish", seats=[result], setup={"limits": limits, "items": items})
