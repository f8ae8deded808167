"""Keeps a backup made by this release, which test_releases.py then opens with every later one.

Run it as a release is made, and never again for that release: python -m tests.ringside.backup.keep_release
"""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.ringside.faults.league import outcome_in, write_league
from tests.support.stack import environment_for, ringside

RELEASES = Path(__file__).with_name("releases")


def main():
    backup = RELEASES / f"{version('ringside')}.tgz"
    with tempfile.TemporaryDirectory() as folder:
        site = environment_for(Path(folder, "data"))
        ringside(site, "run", write_league(Path(folder), rounds=2), "--slots", 1, check=True)
        backup.unlink(missing_ok=True)
        ringside(site, "backup", backup, check=True)
        backup.with_suffix(".json").write_text(json.dumps(outcome_in(site)) + "\n")
    print(f"Wrote {backup}")


if __name__ == "__main__":
    main()
