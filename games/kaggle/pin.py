"""Pins a version of kaggle-environments: python -m games.kaggle.pin VERSION FOLDER [--sha256 DIGEST]"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from games.errors import HostFailure, InputError
from games.kaggle.catalogue import FACTS, FOLDER_VARIABLE, HERE, LOCK, NEEDS_MORE
from games.kaggle.specifications import facts_in
from games.runtimes import store
from games.runtimes.locking import relock
from games.runtimes.pins import read_lock

PACKAGE = "kaggle-environments"


def write_pin(version: str, folder: Path, sha256: str = "") -> list[str]:
    """Installs it too, and returns its games. The runtime's other packages stay. Raises InputError or HostFailure."""
    if not re.fullmatch(r"\d[\w.]*", version):
        raise InputError(f"{version!r} is not a version such as 1.33.2.")
    with tempfile.TemporaryDirectory() as scratch:
        lock = Path(scratch, LOCK)
        lock.write_text(f'[kaggle]\nrequirements = ["{PACKAGE}=={version}"]\nplatforms = ["any"]\n')
        relock(lock)
        [wheel] = read_lock(lock)["kaggle"].distributions
        if sha256 and wheel.sha256 != sha256.strip().lower().removeprefix("sha256:"):
            raise InputError(f"The SHA-256 of {wheel.file} is {wheel.sha256}, not {sha256}. Nothing was installed.")
        [row] = [line for line in lock.read_text().splitlines() if wheel.sha256 in line]
        text = re.sub(rf'(?m)^ *{{ name = "{PACKAGE}".*$', row, (HERE / LOCK).read_text())
        text = re.sub(rf'{PACKAGE}==[^"]+', f"{PACKAGE}=={version}", text)
        lock.write_text(text)
        [runtime] = store.install([read_lock(lock)["kaggle"]], print)
    facts = {name: each for name, each in facts_in(runtime.folder).items() if name not in NEEDS_MORE}
    folder.mkdir(parents=True, exist_ok=True)
    rows = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in facts.items()]
    (folder / FACTS).write_text("{\n" + ",\n".join(rows) + "\n}\n")
    (folder / LOCK).write_text(text)
    print(f"Pinned {wheel.file}, whose SHA-256 is {wheel.sha256}.")
    return list(facts)


def main() -> None:
    parser = argparse.ArgumentParser("python -m games.kaggle.pin", description=f"Pin a version of {PACKAGE}.")
    parser.add_argument("version")
    parser.add_argument("folder", type=Path, help="where the pin is written")
    parser.add_argument("--sha256", default="", help="refuse a wheel with any other digest")
    given = parser.parse_args()
    try:
        games = write_pin(given.version, given.folder, given.sha256)
    except (InputError, HostFailure, OSError) as error:
        sys.exit(str(error))
    print(f"Its games: {', '.join(games)}.\nTo play them, set {FOLDER_VARIABLE}={given.folder.resolve()}")


if __name__ == "__main__":
    main()
