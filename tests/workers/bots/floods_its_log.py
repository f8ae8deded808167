import sys

from turns import idle, log

log("first words")
for _ in range(1000):
    sys.stderr.write("x" * 49_999 + "\n")
log("last words")
idle()
