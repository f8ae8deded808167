"""Goes for the ball, and runs it to the right. To look ahead, see scrimmage.py and messages.py."""

import json
import sys


def worth(action: dict, ball: dict) -> float:
    if action["kind"] == "end":
        return 0
    if action["player"] == ball["carrier"]:
        return action["chance"] * 10 * (action["x"] - ball["x"])
    return action["chance"] * 10 - max(abs(action["x"] - ball["x"]), abs(action["y"] - ball["y"])) * 2


for line in sys.stdin:
    turn = json.loads(line)
    print(max(turn["legal"], key=lambda action: worth(action, turn["ball"]))["id"], "reroll", flush=True)
