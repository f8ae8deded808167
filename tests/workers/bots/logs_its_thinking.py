import time

from turns import log, turns

for _ in turns():
    started = time.monotonic()
    time.sleep(0.1)
    log(started, time.monotonic())
