"""Files that the site has downloaded for workers. They are only a cache, so a backup leaves them out."""

import hashlib
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from secrets import token_hex

from django.conf import settings

from workers.contract import MB

MAX_BYTES = 4096 * MB
IN_USE_SECONDS = 3600
WAIT_SECONDS = 10.0
"""Less than a worker, or a proxy before the site, waits for an answer."""

Download = Callable[[Path], object]
_under_way: dict[Path, Future[Path]] = {}
_lock = threading.Lock()


def kept(name: str, sha256: str, download: Download) -> Path:
    """The file that is kept under this name, downloaded first if it is missing or has not this checksum."""
    path = _path(name)
    with suppress(FileNotFoundError), path.open("rb") as file:
        if not sha256 or hashlib.file_digest(file, "sha256").hexdigest() == sha256:
            os.utime(path)
            return path
    path.parent.mkdir(exist_ok=True)
    _make_room(path.parent)
    unfinished = path.with_name(f"unfinished-{token_hex(8)}")
    try:
        download(unfinished)
        return unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def kept_soon(name: str, sha256: str, download: Download) -> Path | None:
    """As `kept`, but None if that takes long. It then goes on, once for all who ask."""
    path = _path(name)
    with _lock:
        if path not in _under_way:
            _under_way[path] = _threads().submit(kept, name, sha256, download)
        future = _under_way[path]
    try:
        future.exception(WAIT_SECONDS)
    except TimeoutError:
        return None
    with _lock:
        if _under_way.get(path) is future:
            del _under_way[path]
    return future.result()


def _path(name: str) -> Path:
    return Path(settings.DATA_DIR, "downloads", name)


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(8, thread_name_prefix="downloads")


def _make_room(folder: Path) -> None:
    """Removes what was used longest ago, and what a killed process left unfinished."""
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    excess = sum(found.st_size for found, _ in files) - MAX_BYTES
    for found, path in sorted(files, key=lambda pair: pair[0].st_mtime):
        is_unwanted = excess > 0 or path.name.startswith("unfinished-")
        if is_unwanted and time.time() - found.st_mtime > IN_USE_SECONDS:
            path.unlink(missing_ok=True)
            excess -= found.st_size
