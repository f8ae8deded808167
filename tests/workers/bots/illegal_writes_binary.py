import sys

from turns import turns

for _ in turns():
    sys.stdout.buffer.write(b"\xff\x00\x1b[2J\n")
