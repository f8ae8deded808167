"""Takes items in order of value for the room that they need."""

import json

task = json.loads(input())
weight_left, volume_left = task["limits"]
packed = []
by_worth = sorted(enumerate(task["items"]), key=lambda pair: -pair[1][0] / max(pair[1][1] + pair[1][2], 1))
for number, (_value, weight, volume) in by_worth:
    if weight <= weight_left and volume <= volume_left:
        weight_left -= weight
        volume_left -= volume
        packed.append(number)
print(*packed, flush=True)
