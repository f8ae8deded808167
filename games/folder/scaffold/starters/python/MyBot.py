"""Picks the lowest number that no opponent picked last turn."""

import sys

for line in sys.stdin:
    taken = {int(word) for word in line.split()}
    print(min(set(range(1, 10)) - taken), flush=True)
