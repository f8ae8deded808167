"""Uses as many seconds of CPU a turn as its file `seconds` says, from the third turn on."""

import time
from pathlib import Path

from turns import turns

seconds = float(Path("seconds").read_text())
for turn in turns():
    until = time.process_time() + seconds * (turn > 2)
    while time.process_time() < until:
        pass
