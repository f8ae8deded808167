"""What each service in on_systemd.py runs: two memory overruns, with a reload of systemd between them."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.workers.arena import sample, seat
from workers.building.build_host import BuildHost
from workers.cache import Cache
from workers.diagnosis import examine
from workers.sandbox.host import find_host


def overrun(build_host):
    return seat(build_host, sample("memory_hog"), turn_seconds=60, memory_mb=64, max_turns=200).fault


def main(folder):
    # A worker under `ringside up` is not alone in its cgroup.
    sibling = subprocess.Popen(["sleep", "3600"])
    build_host = BuildHost(find_host(), Cache(Path(tempfile.mkdtemp())))
    faults = [overrun(build_host)]
    (folder / "ready").touch()
    while not (folder / "reloaded").exists():
        time.sleep(0.2)
    faults.append(overrun(build_host))
    seen = {
        "faults": faults,
        "isolation": build_host.host.isolation,
        "parents": build_host.host.means.parents.folders,
        "notes": [finding.subject for finding in examine(build_host) if finding.verdict != "ok"],
    }
    (folder / "seen.json").write_text(json.dumps(seen))
    sibling.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
