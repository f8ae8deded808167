"""Plays any legal action. Make `choose` cleverer."""

import json
import os
import random
import sys

chance = random.Random(os.environ.get("RINGSIDE_SEED"))


def choose(turn: dict) -> int:
    """`turn` has "seat", "observation", "legal" and "seconds", and "history" if nothing is hidden."""
    return chance.choice(turn["legal"])["id"]


for line in sys.stdin:
    print(choose(json.loads(line)), flush=True)
