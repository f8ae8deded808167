"""Unpacking wheels and source archives. None of their code is run."""

import configparser
import errno
import gzip
import shutil
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.exceptions import InstallerError
from installer.records import InvalidRecordEntry
from installer.sources import WheelFile

from games.runtimes.pins import SITE_PACKAGES

MAX_FILES = 200_000
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    KeyError,
    RuntimeError,
)


class TooLarge(Exception):
    pass


class BadArchive(Exception):
    """The message completes a sentence that starts with the file's name."""


def unpacked_size(archive: Path, max_bytes: int) -> int:
    """By what its entries declare, which is all that is ever read of them. Raises BadArchive or TooLarge."""
    size = 0
    try:
        for count, declared in enumerate(_sizes(archive)):
            size += declared
            if size > max_bytes or count > MAX_FILES:
                raise TooLarge
    except DAMAGE:
        raise BadArchive("is damaged") from None
    return size


def _sizes(archive: Path) -> Iterator[int]:
    if archive.suffix in (".zip", ".whl"):
        with zipfile.ZipFile(archive) as zipped:
            yield from (entry.file_size for entry in zipped.infolist())
    else:
        with tarfile.open(archive) as tar:
            yield from (member.size for member in tar)


def install_wheel(wheel: Path, top: Path) -> None:
    """Without its dependencies. A file that is there already is replaced, as pip replaces it."""
    packages = str(top / SITE_PACKAGES)
    others = {scheme: str(top / "wheel-data" / scheme) for scheme in ("scripts", "headers", "data")}
    destination = SchemeDictionaryDestination(
        {"purelib": packages, "platlib": packages, **others}, "/usr/bin/env python3", "posix", overwrite_existing=True
    )
    with _judged("is not a valid wheel"), WheelFile.open(wheel) as source, warnings.catch_warnings(action="ignore"):
        installer.install(source, destination, {})


def unpack_parts(archive: Path, parts: Mapping[str, str], top: Path) -> None:
    """`parts` maps a file or folder of the archive, or "." for all of it, to its place under `top`."""
    missing = set(parts)
    with _judged("is damaged"):
        for path, stream in _members(archive):
            if part := next((part for part in parts if path.is_relative_to(part)), None):
                missing.discard(part)
                target = top / parts[part] / path.relative_to(part)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(stream, file)
    if missing:
        raise BadArchive(f"does not hold {min(missing)}")


@contextmanager
def _judged(verdict: str) -> Iterator[None]:
    """What is the archive's fault becomes BadArchive. A full disk is not."""
    try:
        yield
    except (*DAMAGE, InstallerError, InvalidRecordEntry, AssertionError, configparser.Error):
        raise BadArchive(verdict) from None
    except OSError as error:
        if error.errno not in (errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG):
            raise
        raise BadArchive(verdict) from None


def _members(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Its plain files. The folder that wraps a source archive is left out of their paths."""
    wrappers = 0 if archive.suffix == ".whl" else 1
    for name, stream in _plain_files(archive):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise BadArchive("holds a file that would land outside its folder")
        if len(path.parts) > wrappers:
            yield PurePosixPath(*path.parts[wrappers:]), stream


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
