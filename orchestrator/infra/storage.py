"""Where files live in Django's storage: on disk in the data folder, or in S3.

blobs/ab/<digest>          uploads, builds, learning files and games, by SHA-256; never changed
replays/ab/<attempt>.gz    a replay
logs/ab/<attempt>.gz       {"format": 1, "seats": [SeatLog]}: what is private to each seat's owner
"""

import gzip
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from workers.contract import digest_of


@dataclass(frozen=True)
class SeatLog:
    log: str
    log_marks: Sequence[Sequence[int]]
    """(turn, offset in `log`) where each turn's logging starts."""
    turn_ms: Sequence[float]
    exit_status: int | None


def blob_name(digest: str) -> str:
    return f"blobs/{digest[:2]}/{digest}"


def replay_name(attempt_id: str) -> str:
    return f"replays/{attempt_id[:2]}/{attempt_id}.gz"


def logs_name(attempt_id: str) -> str:
    return f"logs/{attempt_id[:2]}/{attempt_id}.gz"


def save_blob(content: bytes) -> str:
    digest = digest_of(content)
    if not default_storage.exists(blob_name(digest)):
        save(blob_name(digest), content, durable=True)
    return digest


def load_blob(digest: str) -> bytes:
    return load(blob_name(digest))


def save_replay(attempt_id: str, replay: bytes) -> None:
    save(replay_name(attempt_id), replay)


def load_replay(attempt_id: str) -> bytes:
    """Gzipped, as it is stored."""
    return load(replay_name(attempt_id))


def save_logs(attempt_id: str, seats: Sequence[SeatLog]) -> None:
    save(logs_name(attempt_id), gzip.compress(orjson.dumps({"format": 1, "seats": seats}), compresslevel=1))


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


def save(name: str, content: bytes, durable: bool = False) -> None:
    if not isinstance(default_storage, FileSystemStorage):
        default_storage.save(name, ContentFile(content))  # An object store replaces a name whole.
        return
    # Django's own save would rename a second copy, and would leave half a file behind a crash or a full disk.
    path = Path(default_storage.location, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{token_hex(8)}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
