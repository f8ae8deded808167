"""What a runtime holds. A lock file names packages and their checksums, and never where they are downloaded from."""

import hashlib
import json
import platform
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from games.errors import HostFailure

OLDEST_GLIBC = "2.28"
"""Locks are solved for this, which Debian 10, Ubuntu 20.04 and RHEL 8 have."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    build: str
    subdir: str
    format: str
    """`conda` or `tar.bz2`."""
    size: int
    sha256: str
    noarch: str = ""


@dataclass(frozen=True)
class Pin:
    """One runtime, for one platform."""

    name: str
    summary: str
    packages: tuple[Package, ...]
    links: Mapping[str, str] = field(default_factory=dict)
    """Symbolic links to add, even over a file: path -> the file that it leads to, both from the runtime's top."""

    @property
    def id(self) -> str:
        """Its name and the digest of its contents, which are the same on every machine."""
        contents = [sorted(package.sha256 for package in self.packages), sorted(self.links.items())]
        return f"{self.name}-{hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:16]}"

    @property
    def download_mb(self) -> int:
        return round(sum(package.size for package in self.packages) / 2**20)


def this_platform() -> str:
    """As conda names it."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    machine = platform.machine().lower()
    return f"{system}-{'64' if machine in ('x86_64', 'amd64') else machine}"


def read_lock(lock: Path) -> dict[str, Pin]:
    """The runtimes that it pins for this platform, by name."""
    pins = {}
    for name, table in tomllib.loads(lock.read_text(encoding="utf-8")).items():
        if rows := table.get("packages", {}).get(this_platform()):
            packages = tuple(Package(**row) for row in rows)
            versions = {package.name: package.version for package in packages}
            wanted = [spec.split()[0] for spec in table["specs"]]
            summary = ", ".join(f"{package} {versions[package]}" for package in wanted)
            pins[name] = Pin(name, summary, packages, table.get("links", {}))
    return pins


def check_c_library() -> None:
    """Raises HostFailure if pinned programs could not start here."""
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _numbers(OLDEST_GLIBC):
        found = f"{library} {version}".strip() or "another C library"
        raise HostFailure(f"Runtimes need glibc {OLDEST_GLIBC} or later, and this system has {found}.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]
