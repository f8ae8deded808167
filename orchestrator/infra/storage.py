"""Where files live in Django's storage: on disk in the data folder, or in S3.

blobs/ab/<digest>          uploads, builds, learning files and games, by SHA-256; never changed
replays/ab/<attempt>.gz    a replay
records/ab/<attempt>.gz    the game's own record, such as PGN
logs/ab/<attempt>.gz       {"format": 2, "seats": [SeatLog]}: what is private to each seat's owner
exports/<id>.zip           a static site, for a week; no backup holds it
"""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

import orjson
from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage

from workers.contract import MB, digest_of
from workers.contract.parcels import Content, ParcelFile

EXPORTS = "exports/"
UNREADABLE = (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError)
"""What reading a missing or damaged replay or log raises."""


@dataclass(frozen=True)
class SeatLog:
    log: str
    log_marks: Sequence[Sequence[int]]
    """(turn, offset in `log`) where each turn's logging starts."""
    turn_ms: Sequence[float]
    exit_status: int | None
    drawings: str = ""
    """Packed by games/matches/drawings.py. Format 1 has none."""


def blob_name(digest: str) -> str:
    return f"blobs/{digest[:2]}/{digest}"


def replay_name(attempt_id: str) -> str:
    return f"replays/{attempt_id[:2]}/{attempt_id}.gz"


def record_name(attempt_id: str) -> str:
    return f"records/{attempt_id[:2]}/{attempt_id}.gz"


def logs_name(attempt_id: str) -> str:
    return f"logs/{attempt_id[:2]}/{attempt_id}.gz"


def save_blob(content: Content, replace: bool = False) -> str:
    """`replace` is for a copy that may be damaged."""
    digest = content.digest if isinstance(content, ParcelFile) else digest_of(content)
    if replace or not _touch(blob_name(digest)):
        save(blob_name(digest), content, durable=True)
    return digest


def _touch(name: str) -> bool:
    """Marks a file as just saved, so that pruning spares it. False if it must be saved for that."""
    if not isinstance(default_storage, FileSystemStorage):
        return False
    try:
        os.utime(default_storage.path(name))
    except (FileNotFoundError, PermissionError):
        return False
    return True


def load_blob(digest: str) -> bytes:
    return load(blob_name(digest))


def load_intact_blob(digest: str) -> bytes | None:
    """None if it is missing or damaged. A store that cannot be reached still raises."""
    try:
        content = load_blob(digest)
    except FileNotFoundError:
        return None
    return content if digest_of(content) == digest else None


def save_replay(attempt_id: str, replay: Content) -> None:
    save(replay_name(attempt_id), replay)


def load_replay(attempt_id: str) -> bytes:
    """Gzipped, as it is stored."""
    return load(replay_name(attempt_id))


def save_logs(attempt_id: str, seats: Sequence[SeatLog]) -> None:
    save(logs_name(attempt_id), gzip.compress(orjson.dumps({"format": 2, "seats": seats}), compresslevel=1))


def load_logs(attempt_id: str) -> list[SeatLog]:
    return [SeatLog(**seat) for seat in orjson.loads(gzip.decompress(load(logs_name(attempt_id))))["seats"]]


def names(folder: str = "") -> Iterator[str]:
    """Of every stored file."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files) if not name.startswith("."))
    for name in sorted(folders):
        yield from names(f"{folder}{name}/")


def load(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def save(name: str, content: Content, durable: bool = False) -> None:
    if not isinstance(default_storage, FileSystemStorage):
        _save_object(name, content)
        return
    # Django's own save would rename a second copy, and would leave half a file behind a crash or a full disk.
    # Every match saves two files, and pathlib is slow.
    path = os.path.join(default_storage.location, name)
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    partial = f"{folder}/.partial-{token_hex(8)}"
    try:
        with open(partial, "wb") as file:
            file.writelines(_chunks(content))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError:
        Path(partial).unlink(missing_ok=True)
        raise


def _save_object(name: str, content: Content) -> None:
    """An object store replaces a name whole."""
    if not isinstance(content, ParcelFile):
        default_storage.save(name, ContentFile(content))
        return
    with tempfile.SpooledTemporaryFile(MB, dir=str(settings.DATA_DIR)) as copy:
        for chunk in content.chunks():
            copy.write(chunk)
        copy.seek(0)
        default_storage.save(name, File(copy, name))


def _chunks(content: Content) -> Iterable[bytes]:
    return content.chunks() if isinstance(content, ParcelFile) else [content]
