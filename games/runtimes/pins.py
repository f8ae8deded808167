"""What a runtime holds. A lock file names packages and their checksums, and never where they are downloaded from."""

import hashlib
import json
import platform
import re
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from games.errors import HostFailure

ANY_PLATFORM = "any"
MAX_NAMED = 5
SITE_PACKAGES = "site-packages"
"""The folder of importable packages, in a runtime or among a bot's own packages."""
OLDEST_GLIBC = "2.28"
"""Locks are solved for this, which Debian 10, Ubuntu 20.04 and RHEL 8 have."""


@dataclass(frozen=True)
class Package:
    """From conda-forge."""

    name: str
    version: str
    build: str
    subdir: str
    format: str
    """`conda` or `tar.bz2`."""
    size: int
    sha256: str
    noarch: str = ""

    @property
    def file(self) -> str:
        return f"{self.name}-{self.version}-{self.build}.{self.format}"


@dataclass(frozen=True)
class Distribution:
    """From the index of Python packages: a wheel, which is installed without its dependencies, or an archive."""

    name: str
    version: str
    file: str
    size: int
    sha256: str
    unpack: Mapping[str, str] = field(default_factory=dict)
    """If there is any, only this is done: a file or folder inside it, or "." for all -> its place in the runtime."""


@dataclass(frozen=True)
class Pin:
    """One runtime, for one platform."""

    name: str
    summary: str
    packages: tuple[Package, ...] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    """Symbolic links to add, even over a file: path -> the file that it leads to, both from the runtime's top."""
    distributions: tuple[Distribution, ...] = ()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Pin":
        """The reverse of `asdict`. Raises KeyError or TypeError."""
        packages = tuple(Package(**row) for row in data["packages"])
        distributions = tuple(Distribution(**row) for row in data["distributions"])
        return cls(data["name"], data["summary"], packages, data["links"], distributions)

    @property
    def id(self) -> str:
        """Its name and the digest of its contents, which are the same on every machine."""
        contents: list[Any] = [sorted(package.sha256 for package in self.packages), sorted(self.links.items())]
        if self.distributions:
            contents.append(sorted((each.sha256, sorted(each.unpack.items())) for each in self.distributions))
        return f"{self.name}-{hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:16]}"

    @property
    def files(self) -> tuple[Package | Distribution, ...]:
        return (*self.packages, *self.distributions)

    @property
    def is_portable(self) -> bool:
        """It is the same on every platform."""
        compiled = [each for each in self.distributions if re.search(r"(?<!-any)\.whl$", each.file)]
        return not (self.packages or compiled)

    @property
    def python_packages(self) -> dict[str, str]:
        """Name -> version, of those that can be imported from it."""
        return {
            each.name: each.version
            for each in self.distributions
            if not each.unpack or any(place.startswith(SITE_PACKAGES) for place in each.unpack.values())
        }

    @property
    def download_mb(self) -> int:
        return round(sum(file.size for file in self.files) / 2**20)


def this_platform() -> str:
    """As conda names it."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    machine = platform.machine().lower()
    return f"{system}-{'64' if machine in ('x86_64', 'amd64') else machine}"


def read_lock(lock: Path) -> dict[str, Pin]:
    """The runtimes that it pins for this platform, by name."""
    pins = {}
    for name, table in tomllib.loads(lock.read_text(encoding="utf-8")).items():
        unpack = {re.sub(r"[-_.]+", "-", key).lower(): parts for key, parts in table.get("unpack", {}).items()}
        packages = tuple(Package(**row) for row in _rows_for_this_platform(table.get("packages", {})))
        distributions = tuple(
            Distribution(**row, unpack=unpack.get(row["name"], {}))
            for row in _rows_for_this_platform(table.get("files", {}))
        )
        if packages or distributions:
            versions = {package.name: package.version for package in packages}
            wanted = [re.split(r"[ =<>]", spec)[0] for spec in table.get("specs", [])]
            named = [f"{package} {versions[package]}" for package in wanted]
            named += [f"{each.name} {each.version}" for each in distributions]
            if len(named) > MAX_NAMED:
                named[MAX_NAMED - 1 :] = [f"and {len(named) - MAX_NAMED + 1} more"]
            pins[name] = Pin(name, ", ".join(named), packages, table.get("links", {}), distributions)
    return pins


def _rows_for_this_platform(by_platform: Mapping[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    return by_platform.get(this_platform()) or by_platform.get(ANY_PLATFORM) or []


def check_c_library() -> None:
    """Raises HostFailure if pinned programs could not start here."""
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _numbers(OLDEST_GLIBC):
        found = f"{library} {version}".strip() or "another C library"
        raise HostFailure(f"Runtimes need glibc {OLDEST_GLIBC} or later, and this system has {found}.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]
