"""Packs each item that still fits, in the order given. Can you choose better?"""

import json

task = json.loads(input())
weight_left, volume_left = task["limits"]
packed = []
for number, (_value, weight, volume) in enumerate(task["items"]):
    if weight <= weight_left and volume <= volume_left:
        weight_left -= weight
        volume_left -= volume
        packed.append(number)
print(*packed, flush=True)
