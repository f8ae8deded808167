import os
import random
import sys

random.seed(os.environ["RINGSIDE_SEED"])
for _ in sys.stdin:
    print(random.randint(1, 3), flush=True)
