"""Writing and reading a backup.

ringside.json      {"format", "release", "made_at"}
database.sqlite3
files/…            as they are named in storage
checksum           SHA-256 of every name and content before it, so that a copy cut short is known
"""

import hashlib
import io
import json
import os
import re
import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone

from games.errors import InputError
from orchestrator.infra import references, storage
from orchestrator.models import Bot, Competition, User
from ringside.backup import rows

FORMAT = 1
MANIFEST = "ringside.json"
DATABASE = "database.sqlite3"
FILES = "files/"
CHECKSUM = "checksum"
_STORED = re.compile(r"files(/\w[\w.-]*)+", re.ASCII)


@dataclass(frozen=True)
class Contents:
    made_at: str
    files: int
    missing: Sequence[str] = ()
    """What the database names and the store lacks, in words."""


def write(stream: IO[bytes], compress: bool) -> Contents:
    """The database first: a file is stored before any row names it, so the copy then lacks none."""
    made_at = f"{timezone.now():%Y-%m-%d %H:%M} UTC"
    files = 0
    checksum = hashlib.sha256()
    with tarfile.open(fileobj=stream, mode="w|gz" if compress else "w|") as tar:

        def add(name: str, content: IO[bytes]) -> None:
            checksum.update(_line(name, content))
            member = tarfile.TarInfo(name)
            member.size = content.tell()
            member.mode = 0o600
            member.mtime = int(time.time())
            content.seek(0)
            tar.addfile(member, content)

        manifest = {"format": FORMAT, "release": version("ringside"), "made_at": made_at}
        add(MANIFEST, io.BytesIO(json.dumps(manifest).encode()))
        with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="backup-") as scratch:
            rows.save(Path(scratch, DATABASE))
            with Path(scratch, DATABASE).open("rb") as database:
                add(DATABASE, database)
        missing = {storage.blob_name(digest): what for digest, what in references.blobs()}
        # A stray file, as a desktop or a bucket's other users leave, must not make a backup that is then refused.
        for name in (name for name in storage.names() if _STORED.fullmatch(FILES + name)):
            if name.startswith(storage.EXPORTS):
                continue
            try:
                add(FILES + name, io.BytesIO(storage.load(name)))
                files += 1
                missing.pop(name, None)
            except FileNotFoundError:
                continue  # Pruned since it was listed.
        add(CHECKSUM, io.BytesIO(checksum.hexdigest().encode()))
    return Contents(made_at, files, list(missing.values()))


def restore(stream: IO[bytes], label: str) -> Contents:
    """Into a site that holds nothing yet. Nothing is stored until all of the backup has been checked."""
    if User.objects.exists() or Competition.objects.exists() or Bot.objects.exists():
        raise InputError(
            "This site already has accounts or competitions, and a restore would replace them. "
            "Restore into a new data folder with --data, or into an empty database."
        )
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="restore-") as scratch:
        database = Path(scratch, DATABASE)
        try:
            contents = _check(stream, label, database)
        except (tarfile.TarError, EOFError, zlib.error, ValueError, KeyError, TypeError):
            raise InputError(
                f"{label} is not a whole Ringside backup: it is damaged, cut short or another file."
            ) from None
        rows.upgrade(database)
        for name, content in _members(stream):
            if name.startswith(FILES):
                storage.save(name.removeprefix(FILES), content.read())
        os.sync()
        rows.load(database)
    return contents


def _check(stream: IO[bytes], label: str, database: Path) -> Contents:
    """Read all of it, and unpack the database."""
    checksum = hashlib.sha256()
    made_at = ""
    files = 0
    for name, content in _members(stream):
        if not made_at and name == MANIFEST:
            manifest = json.loads(text := content.read(4096))
            if manifest["format"] > FORMAT:
                release = manifest.get("release", "unknown")
                raise InputError(f"{label} was made by a newer Ringside ({release!r:.40}). Upgrade this one first.")
            made_at = str(manifest["made_at"])
            checksum.update(_line(name, io.BytesIO(text)))
        elif made_at and name == DATABASE:
            with database.open("w+b") as copy:
                shutil.copyfileobj(content, copy)
                copy.seek(0)
                checksum.update(_line(name, copy))
        elif made_at and _STORED.fullmatch(name):
            checksum.update(_line(name, content))
            files += 1
        elif name == CHECKSUM and database.exists() and content.read(100).decode() == checksum.hexdigest():
            return Contents(made_at, files)
        else:
            break
    raise ValueError


def _members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Up to the checksum: whatever follows it has not been checked."""
    stream.seek(0)
    with tarfile.open(fileobj=stream, mode="r|*") as tar:
        for member in tar:
            if not member.isfile() or not (content := tar.extractfile(member)):
                raise ValueError
            yield member.name, content
            if member.name == CHECKSUM:
                return


def _line(name: str, content: IO[bytes]) -> bytes:
    digest = hashlib.sha256()
    while chunk := content.read(1024 * 1024):
        digest.update(chunk)
    return f"{digest.hexdigest()} {name}\n".encode()
