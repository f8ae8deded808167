import sys

for _ in range(1000):
    sys.stdout.write("\n" * 50_000)
