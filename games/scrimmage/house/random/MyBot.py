"""Plays any legal action."""

import json
import os
import random
import sys

chance = random.Random(os.environ.get("RINGSIDE_SEED"))
for line in sys.stdin:
    print(chance.choice(json.loads(line)["legal"])["id"], flush=True)
