"""Pins the newest packages that fit each runtime, of languages and of games. Usage: lock_runtimes.py [NAME…]"""

import sys
import tomllib
from pathlib import Path

from games.errors import HostFailure, InputError
from games.runtimes.locking import relock

ROOT = Path(__file__).resolve().parents[1]
LOCKS = [ROOT / "workers/building/runtimes.lock", *sorted(ROOT.glob("games/*/runtime.lock"))]


def main(names: list[str]) -> None:
    known = {name for lock in LOCKS for name in tomllib.loads(lock.read_text())}
    if unknown := sorted(set(names) - known):
        sys.exit(f"No lock has a runtime called {unknown[0]}. There are: {', '.join(sorted(known))}.")
    for lock in LOCKS:
        try:
            relock(lock, names)
        except (InputError, HostFailure) as error:
            sys.exit(f"{lock}: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
