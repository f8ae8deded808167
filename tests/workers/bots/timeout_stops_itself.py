import os
import signal

from turns import turns

for _ in turns():
    os.kill(os.getpid(), signal.SIGSTOP)
