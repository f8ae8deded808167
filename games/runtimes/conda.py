"""Fetching packages from conda-forge with py-rattler.

rattler sometimes crashes as it exits, so it gets a process of its own, which is judged by what it printed.
"""

import json
import os
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from games.errors import HostFailure
from games.runtimes.pins import OLDEST_GLIBC, Package

CHANNEL_VARIABLE = "RINGSIDE_CONDA_MIRROR"
SOLVE_SECONDS = 300
INSTALL_SECONDS = 3600


class FetchFailed(HostFailure):
    """The message is rattler's reason."""


def solve(specs: Sequence[str], platform: str | None = None) -> tuple[Package, ...]:
    """The newest packages that fit: for this machine, or for the oldest system of a platform that is named."""
    rows = _in_child(SOLVE_SECONDS, "solve", specs=list(specs), platform=platform)
    return tuple(Package(**row) for row in rows)


def install(packages: Sequence[Package], folder: Path, seen_as: str, downloads: Path, channel: str = "") -> None:
    """Paths that packages keep inside their files are written as `seen_as`. Each checksum is checked."""
    rows = [asdict(package) for package in packages]
    places = {"folder": str(folder), "seen_as": seen_as, "downloads": str(downloads), "channel": channel or _channel()}
    _in_child(INSTALL_SECONDS, "install", rows=rows, **places)
    match_bytecode(folder)


def match_bytecode(folder: Path) -> None:
    """Gives each of Python's own modules the time that its bytecode expects.

    Half of them come a second off, and a sandbox, which cannot write there, would compile those at every start.
    """
    for compiled in folder.glob("lib/python3.*/**/__pycache__/*.pyc"):
        source = compiled.parent.with_name(f"{compiled.name.partition('.')[0]}.py")
        with compiled.open("rb") as file, suppress(FileNotFoundError, struct.error):
            by_hash, time, size = struct.unpack("<4x3I", file.read(16))
            if not by_hash and source.stat().st_size == size:
                os.utime(source, (time, time))


def channel_address() -> str:
    return _address_of(_channel())


@cache
def _address_of(channel: str) -> str:
    return str(channel if "://" in channel else _in_child(SOLVE_SECONDS, "address", channel=channel)).rstrip("/")


def _in_child(seconds: int, job: str, **arguments: Any) -> Any:
    command = [sys.executable, "-P", "-m", __name__, job, json.dumps(arguments)]
    # The child ends when this pipe does, so it cannot outlive us.
    reader, writer = os.pipe()
    try:
        ended = subprocess.run(command, stdin=reader, capture_output=True, text=True, timeout=seconds, umask=0o022)
    except subprocess.TimeoutExpired:
        raise FetchFailed(f"it took more than {seconds // 60} minutes") from None
    finally:
        os.close(reader)
        os.close(writer)
    try:
        answer = json.loads(ended.stdout)
    except ValueError:
        raise FetchFailed(ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}") from None
    if "error" in answer:
        raise FetchFailed(answer["error"])
    return answer["result"]


def _channel() -> str:
    return os.environ.get(CHANNEL_VARIABLE) or "conda-forge"


async def _solve(specs: list[str], platform: str | None) -> list[dict[str, Any]]:
    import rattler

    if platform:
        os.environ["CONDA_OVERRIDE_GLIBC"] = OLDEST_GLIBC
    system = [
        found for found in rattler.VirtualPackage.detect() if not platform or "archspec" not in str(found).lower()
    ]
    platforms: Any = [platform, "noarch"] if platform else None
    records = await rattler.solve([_channel()], specs, platforms=platforms, virtual_packages=system)
    packages = [
        Package(
            name=record.name.normalized,
            version=str(record.version),
            build=str(record.build),
            subdir=str(record.subdir),
            format="conda" if record.file_name.endswith(".conda") else "tar.bz2",
            size=record.size or 0,
            sha256=(record.sha256 or b"").hex(),
            noarch="python" if record.noarch.python else "",
        )
        for record in records
    ]
    return [asdict(package) for package in sorted(packages, key=lambda package: package.name)]


async def _address(channel: str) -> str:
    import rattler

    return str(rattler.Channel(channel).base_url)


async def _install(rows: list[dict[str, Any]], folder: str, seen_as: str, downloads: str, channel: str) -> None:
    import rattler

    index: dict[str, Any] = {"packages": {}, "packages.conda": {}}
    for row in rows:
        section = "packages.conda" if row["format"] == "conda" else "packages"
        file = f"{row['name']}-{row['version']}-{row['build']}.{row['format']}"
        index[section][file] = {**{key: value for key, value in row.items() if value}, "build_number": 0}
    # Read as a channel's index, the pins get their addresses without the real index being downloaded.
    with tempfile.NamedTemporaryFile("w") as listing:
        json.dump(index, listing)
        listing.flush()
        records = rattler.RepoData.from_path(listing.name).into_repo_data(rattler.Channel(channel))
    await rattler.install(
        records,
        folder,
        cache_dir=Path(downloads),
        alternative_target_prefix=seen_as,
        execute_link_scripts=False,
        show_progress=False,
    )


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _main(job: str, arguments: str) -> None:
    import asyncio

    threading.Thread(target=_end_with_parent, daemon=True).start()
    work: Any = {"solve": _solve, "install": _install, "address": _address}[job]
    try:
        answer = {"result": asyncio.run(work(**json.loads(arguments)))}
    except Exception as error:
        # Of a chain of causes, the first says what failed and the last says why.
        causes = " ".join(str(error).split()).split(" Caused by: ")
        answer = {"error": ": ".join(dict.fromkeys([causes[0], causes[-1]]))[:500]}
    print(json.dumps(answer), flush=True)
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
