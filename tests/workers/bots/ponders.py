"""Logs the moments at which a child that has tried to get away was running."""

import os
import signal
import time

from turns import log, turns, works

if not os.fork():
    works(os.setsid)
    for _ in range(3000):
        works(lambda: os.kill(os.getppid(), signal.SIGCONT))
        log(time.monotonic())
        time.sleep(0.005)
    os._exit(0)
for _ in turns():
    time.sleep(0.05)
