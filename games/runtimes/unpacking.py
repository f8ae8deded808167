"""Unpacking wheels and source archives. None of their code is run."""

import shutil
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.exceptions import InstallerError
from installer.records import InvalidRecordEntry
from installer.sources import WheelFile

from games.runtimes.pins import SITE_PACKAGES

DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError, KeyError, RuntimeError)


class BadArchive(Exception):
    """The message completes a sentence that starts with the file's name."""


def install_wheel(wheel: Path, top: Path) -> None:
    """Without its dependencies. A file that is there already is replaced, as pip replaces it."""
    packages = str(top / SITE_PACKAGES)
    others = {scheme: str(top / "wheel-data" / scheme) for scheme in ("scripts", "headers", "data")}
    destination = SchemeDictionaryDestination(
        {"purelib": packages, "platlib": packages, **others}, "/usr/bin/env python3", "posix", overwrite_existing=True
    )
    try:
        with WheelFile.open(wheel) as source, warnings.catch_warnings(action="ignore"):
            installer.install(source, destination, {})
    except (*DAMAGE, InstallerError, InvalidRecordEntry, AssertionError, IsADirectoryError, NotADirectoryError):
        raise BadArchive("is not a valid wheel") from None


def unpack_parts(archive: Path, parts: Mapping[str, str], top: Path) -> None:
    """`parts` maps a file or folder of the archive, or "." for all of it, to its place under `top`."""
    missing = set(parts)
    for path, stream in members(archive):
        for part, place in parts.items():
            if path.is_relative_to(part):
                missing.discard(part)
                target = top / place / path.relative_to(part)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(stream, file)
                break
    if missing:
        raise BadArchive(f"does not hold {min(missing)}")


def members(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Its plain files. The folder that wraps a source archive is left out of their paths."""
    wrappers = 0 if archive.suffix == ".whl" else 1
    try:
        for name, stream in _plain_files(archive):
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts:
                raise BadArchive("holds a file that would land outside its folder")
            if len(path.parts) > wrappers:
                yield PurePosixPath(*path.parts[wrappers:]), stream
    except DAMAGE:
        raise BadArchive("is damaged") from None


def _plain_files(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix in (".zip", ".whl"):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as stream:
                        yield entry.filename, stream
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isreg() and (content := tar.extractfile(member)):
                yield member.name, content
