"""The wheels that one build may choose from: downloaded or built as they are wanted, within the build's limits."""

import time
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import parse_tag
from packaging.version import Version

from games.runtimes.index import Listed, best_first, release_of, takes_python
from games.runtimes.unpacking import DAMAGE, BadArchive, TooLarge, unpacked_size
from workers.building.build_host import BuildHost
from workers.building.packages.interpreters import Interpreter
from workers.building.packages.resolving import Release, Unfit, resolve
from workers.building.packages.source_archives import WheelBuilder
from workers.building.packages.sources import PackageSource
from workers.building.toolchains import ToolMounts
from workers.contract import MB, PackageRules, digest_of
from workers.logs import CappedLog

MAX_METADATA_BYTES = 4 * MB
MAX_VERSIONS_SHOWN = 4
GRACE_SECONDS = 30
DOWNLOADS_FACTOR = 3
"""Downloads may come to this many times the limit, since not every version that is looked at is used."""


@dataclass
class Wheels:
    build_host: BuildHost
    source: PackageSource
    rules: PackageRules
    tools: ToolMounts
    python: Interpreter
    folder: Path
    log: CappedLog
    on_tick: Callable[[], None]
    hashes: Mapping[str, frozenset[str]] = field(default_factory=dict)
    preferred: Mapping[str, str] = field(default_factory=dict)
    """Versions to try first."""

    def __post_init__(self) -> None:
        self._started = time.monotonic()
        self._downloaded = 0
        self._tags = [tag for written in self.python.tags for tag in parse_tag(written)]
        self._listings: dict[str, list[Listed]] = {}
        self._opened: dict[str, Release | str] = {}
        """By file: its release, or what is wrong with it."""

    def releases(self, name: str, wanted: SpecifierSet, may_build: bool = True) -> Iterator[Release]:
        """Best first. Raises Unfit if a limit is passed."""
        for version, listed in self._fitting(name, wanted):
            if not (listed.is_wheel or may_build):
                continue
            if listed.file not in self._opened:
                self._opened[listed.file] = self._open(name, version, listed)
            if isinstance(release := self._opened[listed.file], Release):
                yield release
            else:
                # Older source archives would fail in the same way, and each takes seconds.
                may_build = may_build and listed.is_wheel

    def why_not(self, name: str, wanted: SpecifierSet) -> str:
        """Empty if some release would do."""
        files = self._files_of(name)
        if not files:
            return f"The package index has no package called {name}."
        if fitting := self._fitting(name, wanted):
            found = [self._opened.get(listed.file) for _, listed in fitting]
            if any(isinstance(each, Release) for each in found):
                return ""
            return next((each for each in found if isinstance(each, str)), "")
        versions = sorted({release[1] for listed in files if (release := release_of(listed.file))}, reverse=True)
        if not any(wanted.filter(versions)):
            newest = ", ".join(map(str, versions[:MAX_VERSIONS_SHOWN]))
            return f"The package index has no {name}{wanted}. Its newest versions are {newest}."
        if best_first(files, wanted, self._tags, self.python.version):
            return f"No file of {name}{wanted} for Python {self.python.version} has one of the given hashes."
        return f"The package index has no {name}{wanted} for Python {self.python.version} on this kind of machine."

    def _fitting(self, name: str, wanted: SpecifierSet) -> list[tuple[Version, Listed]]:
        hashes = self.hashes.get(name)
        files = [each for each in self._files_of(name) if not (hashes and each.sha256) or each.sha256 in hashes]
        fitting = best_first(files, wanted, self._tags, self.python.version)
        return sorted(fitting, key=lambda pair: str(pair[0]) != self.preferred.get(name))

    def _files_of(self, name: str) -> list[Listed]:
        if name not in self._listings:
            self.seconds_left()
            self._listings[name] = self.source.files_of(name)
        return self._listings[name]

    def check_time(self) -> None:
        """When the time is up, what has arrived by then can still be put together."""
        self.seconds_left(GRACE_SECONDS)

    def seconds_left(self, grace: float = 0) -> float:
        """Raises Unfit if there are none."""
        self.on_tick()
        left = self.rules.seconds + grace - (time.monotonic() - self._started)
        if left <= 0:
            raise Unfit(f"Installing took more than the limit of {self.rules.seconds} s.")
        return left

    def _open(self, name: str, version: Version, listed: Listed) -> Release | str:
        try:
            file = self._download(name, listed)
            size = unpacked_size(file, self.rules.max_bytes)
            if not listed.is_wheel:
                self.log.say(f"Building {listed.file} in the sandbox.")
                limit = self.rules.max_bytes
                builder = WheelBuilder(self.build_host, self.tools, limit, self._tools, self.seconds_left, self.on_tick)
                file = builder.build(file)
                size = unpacked_size(file, limit)
            return self._release_in(file, name, version, size, must_be_pure=not listed.is_wheel)
        except BadArchive as problem:
            return f"{listed.file} {problem}."
        except TooLarge:
            raise Unfit(f"{name} {version} is larger than the limit of {self.rules.max_mb} MB.") from None

    def _download(self, name: str, listed: Listed) -> Path:
        self.seconds_left()
        if listed.size > self.rules.max_bytes:
            raise TooLarge
        if self._downloaded > DOWNLOADS_FACTOR * self.rules.max_bytes:
            raise Unfit(f"The downloads came to more than the limit of {DOWNLOADS_FACTOR * self.rules.max_mb} MB.")

        def fetch(_: str = "") -> bytes:
            self.log.say(f"Downloading {listed.file}")
            return self.source.download(name, listed)

        content = self.build_host.cache.read(listed.sha256, fetch) if listed.sha256 else fetch()
        self._downloaded += len(content)
        if self.hashes.get(name) and digest_of(content) not in self.hashes[name]:
            raise BadArchive("has none of the given hashes")
        (file := self.folder / listed.file).write_bytes(content)
        return file

    def _tools(self, wanted: Sequence[str]) -> list[Path]:
        try:
            chosen = resolve(list(map(Requirement, wanted)), self, self.python.markers, {}, may_build=False)
        except (InvalidRequirement, Unfit) as problem:
            raise BadArchive(f"cannot get the tools that build it ({str(problem).rstrip('.')})") from None
        return [release.wheel for release in chosen if release.wheel]

    def _release_in(self, wheel: Path, name: str, version: Version, size: int, must_be_pure: bool) -> Release:
        if release_of(wheel.name) != (name, version):
            raise BadArchive("holds another package or version than its name says")
        try:
            with zipfile.ZipFile(wheel) as archive:
                paths = archive.namelist()
                [metadata] = [path for path in paths if path.partition("/")[2] == "METADATA" and ".dist-info/" in path]
                with archive.open(metadata) as file:
                    fields = parse_email(file.read(MAX_METADATA_BYTES))[0]
            requirements = tuple(map(Requirement, fields.get("requires_dist", [])))
        except DAMAGE:
            raise BadArchive("does not say what it needs in a valid form") from None
        if must_be_pure and any(path.endswith(".so") for path in paths):
            raise BadArchive("is not pure Python, and the index has no wheel of it for this machine")
        if not takes_python(fields.get("requires_python", ""), self.python.version):
            raise BadArchive(f"is not for Python {self.python.version}")
        return Release(name, version, wheel, size, requirements)
