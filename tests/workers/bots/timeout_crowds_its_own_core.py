"""Each process waits for the others most of the time, which must not pass for a busy host."""

import os
import time

from turns import turns

for _ in turns():
    for _ in range(8):
        if not os.fork():
            while time.process_time() < 0.2:
                pass
            os._exit(0)
    for _ in range(8):
        os.wait()
