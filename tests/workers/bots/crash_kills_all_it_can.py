"""Only ever run in a sandbox, where its process group is its own."""

import os
import signal

assert os.getpid() == 2
os.kill(0, signal.SIGKILL)
