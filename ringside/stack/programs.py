"""Finds the system programs that Ringside needs, fetching a missing one from conda-forge."""

import fcntl
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from games.errors import HostFailure
from games.runtimes import conda

PACKAGES = {"redis-server": "redis-server", "bwrap": "bubblewrap"}
OLDEST_REDIS = (6, 2)
"""Earlier ones cannot read the rule that lets a password use every channel."""
_COMPLETE = "installed"


def find(program: str, package: str = "") -> Path:
    found = shutil.which(program)
    if found and _is_recent(program, found):
        return Path(found).absolute()
    package = package or PACKAGES[program]
    prefix = platformdirs.user_cache_path("ringside").absolute() / "programs" / package
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HostFailure(f"Install {package}. It cannot be fetched into {prefix}: {error.strerror}.") from None
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / _COMPLETE).exists():
            lack = "is not installed" if found is None else f"at {found} is too old, broken or setuid"
            print(f"{package} {lack}: fetching it from conda-forge into {prefix}", file=sys.stderr)
            _fetch(package, prefix)
    return prefix / "bin" / program


def _is_recent(program: str, path: str) -> bool:
    if program == "bwrap":
        # The sandbox needs `--size`, which came in bubblewrap 0.7 and which a setuid copy refuses.
        return "--size" in _said(path, "--help") and not os.stat(path).st_mode & stat.S_ISUID
    return program != "redis-server" or redis_version(path) >= OLDEST_REDIS


def redis_version(path: str) -> tuple[int, ...]:
    """Empty if it does not say. Valkey's numbers go on from Redis's."""
    found = re.search(r"\bv=(\d+)\.(\d+)", _said(path, "--version"))
    return tuple(map(int, found.groups())) if found else ()


def _said(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _fetch(package: str, prefix: Path) -> None:
    """Not pinned, unlike a runtime: no result depends on its version, and it is wanted on every platform."""
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
            conda.install(conda.solve([package]), prefix, str(prefix), Path(downloads))
    except conda.FetchFailed as failure:
        raise HostFailure(
            f"Could not fetch {package} ({failure}). Install it yourself, for example: sudo apt install {package}"
        ) from None
    (prefix / _COMPLETE).touch()
