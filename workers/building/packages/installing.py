"""From a requirements.txt to one folder of packages, which every program with the same requirements shares.

A line that cannot be installed is named and left out. An index that is down raises HostFailure.
"""

import gzip
import io
import shutil
import tarfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from games.runtimes.pins import SITE_PACKAGES
from games.runtimes.store import open_to_all
from games.runtimes.unpacking import BadArchive, install_wheel
from workers.building.build_host import BuildHost
from workers.building.packages.game_runtimes import add_bytecode
from workers.building.packages.interpreters import Interpreter, interpreter_of
from workers.building.packages.requirements import Line, read_requirements
from workers.building.packages.resolving import Release, Unfit, applies, resolve
from workers.building.packages.sources import PackageSource
from workers.building.packages.wheels import Wheels
from workers.building.toolchains import MissingToolchain, ToolMounts
from workers.cache import cached_only
from workers.contract import PackageRules, Packages, digest_of
from workers.logs import CappedLog

FORMAT = 1
MAX_ALLOWED_SHOWN = 30


@dataclass
class Installation:
    build_host: BuildHost
    source: PackageSource
    rules: PackageRules
    tools: ToolMounts
    provided: Mapping[str, str]
    """Name -> version, of what the game's runtime has."""
    log: CappedLog
    on_tick: Callable[[], None]
    refused: dict[Line, str] = field(default_factory=dict)
    """Each line that was left out, and why."""

    def install(self, text: str) -> Packages | None:
        """None if there is nothing to add to the sandbox. Otherwise the packages are in the cache."""
        lines = read_requirements(text)
        try:
            python = interpreter_of(self.build_host, self.tools)
        except MissingToolchain as missing:
            self.refused = dict.fromkeys(lines, f"Packages cannot be installed on this machine, as {missing}.")
            return None
        if not (lines := [line for line in lines if self._is_wanted(line, python)]):
            return None
        recalled = self.source.recall(self._key(lines, python))
        if recalled.packages:
            return recalled.packages
        with self.build_host.cache.scratch() as folder:
            hashes = {line.name: line.hashes for line in lines if line.hashes}
            limits = (self.build_host, self.source, self.rules, self.tools, python, folder, self.log, self.on_tick)
            wheels = Wheels(*limits, hashes, recalled.versions)
            try:
                releases = self._resolved(lines, wheels)
            except Unfit:
                lines, releases = self._as_many_as_fit(lines, wheels)
                if lines and (packages := self.source.recall(self._key(lines, python)).packages):
                    return packages
            if not (releases := [release for release in releases if release.wheel]):
                return None
            try:
                digest = self._packed(releases, python)
            except BadArchive as problem:
                self.refused |= dict.fromkeys(lines, str(problem))
                return None
        self.build_host.cache.tree(digest, cached_only)
        versions = {release.name: str(release.version) for release in releases}
        return self.source.keep(self._key(lines, python), Packages(digest=digest, versions=versions, python=python.id))

    def _is_wanted(self, line: Line, python: Interpreter) -> bool:
        allowed = sorted(map(canonicalize_name, self.rules.allowed))
        try:
            if line.requirement is None:
                raise Unfit(line.problem)
            if not applies(line.requirement, python.markers):
                return False
            is_there = line.name in self.provided and self.provided[line.name] in line.requirement.specifier
            if allowed and line.name not in allowed and not is_there:
                names = ", ".join(allowed[:MAX_ALLOWED_SHOWN])
                more = " and others, which the Games page lists" if len(allowed) > MAX_ALLOWED_SHOWN else ""
                raise Unfit(f"It is not on this site's allow-list, which has {names}{more}.")
        except Unfit as problem:
            self.refused[line] = str(problem)
            return False
        return True

    def _key(self, lines: Sequence[Line], python: Interpreter) -> str:
        """The same for files that differ only in comments, order, letter case and spacing."""
        asked = {
            (line.name, *sorted(wanted.extras), str(wanted.specifier), *sorted(line.hashes))
            for line in lines
            if (wanted := line.requirement)
        }
        return digest_of(f"{FORMAT} {python.id} {sorted(asked)} {sorted(self.provided.items())}".encode())

    def _resolved(self, lines: Sequence[Line], wheels: Wheels) -> list[Release]:
        wanted = [line.requirement for line in lines if line.requirement]
        releases = resolve(wanted, wheels, wheels.python.markers, self.provided)
        if sum(release.size for release in releases) > self.rules.max_bytes:
            raise Unfit(f"With it, the packages would be larger than the limit of {self.rules.max_mb} MB.")
        return releases

    def _as_many_as_fit(self, lines: Sequence[Line], wheels: Wheels) -> tuple[list[Line], list[Release]]:
        """Of two lines that do not fit together, the earlier stays."""
        kept: list[Line] = []
        releases: list[Release] = []
        for line in lines:
            try:
                releases = self._resolved([*kept, line], wheels)
                kept.append(line)
            except Unfit as problem:
                self.refused[line] = str(problem)
        return kept, releases

    def _packed(self, releases: Sequence[Release], python: Interpreter) -> str:
        with self.build_host.cache.scratch() as folder:
            for wheel in filter(None, (release.wheel for release in releases)):
                try:
                    install_wheel(wheel, folder)
                except BadArchive as problem:
                    raise BadArchive(f"{wheel.name} {problem}.") from None
            packages = folder / SITE_PACKAGES
            # These come before the standard library on the path, so an old backport such as `typing` would break it.
            for module in python.standard_modules:
                shutil.rmtree(packages / module, ignore_errors=True)
                (packages / f"{module}.py").unlink(missing_ok=True)
            open_to_all(folder)
            add_bytecode(self.build_host, self.tools, packages, self.on_tick)
            return self.build_host.cache.add(_archive_of(packages))


def _archive_of(folder: Path) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", mtime=0, compresslevel=1) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            member = tarfile.TarInfo(path.relative_to(folder).as_posix())
            member.size = path.stat().st_size
            with path.open("rb") as file:
                tar.addfile(member, file)
    return packed.getvalue()
