"""Files by digest, and built bots unpacked ready to mount. Several processes may share one cache.

Nothing in it is trusted: a file, a folder or the whole cache may be cut short or deleted at any time. Each thing is
checked when it is used, and fetched again if it is wrong.
"""

import fcntl
import hashlib
import io
import os
import secrets
import shutil
import stat
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from games.errors import HostFailure
from workers.contract import MB, digest_of

Fetch = Callable[[str], bytes]
"""Gets a file that the cache lacks, by its digest."""
MAX_BYTES = 4096 * MB
IN_USE_SECONDS = {"files": 600, "notes": 600, "trees": 3 * 3600, "temporary": 3 * 3600}
"""What was used this recently is never removed. A folder is needed for a whole match, a file only as it starts."""
DAY = 24 * 3600
UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def cached_only(digest: str) -> bytes:
    """The Fetch for when there is no server."""
    raise FileNotFoundError(f"File {digest} has gone from the cache.")


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.prepare()

    def prepare(self) -> None:
        """Make its folders, or make them again."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for kind in IN_USE_SECONDS:
            (self.root / kind).mkdir(mode=0o700, exist_ok=True)

    def _write(self, path: Path, content: bytes) -> None:
        self.prepare()
        descriptor, name = tempfile.mkstemp(dir=self.root / "temporary")
        try:
            with open(descriptor, "wb") as file:
                os.fchmod(descriptor, 0o644)
                file.write(content)
            os.replace(name, path)
        except BaseException:
            Path(name).unlink(missing_ok=True)
            raise

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Whoever replaces or removes anything holds this, and looks at it again first."""
        with (self.root / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _set_aside(self, path: Path) -> Path:
        """Renamed, so that nobody finds half a tree. That needs no room on a full disk."""
        return path.rename(self.root / "temporary" / secrets.token_hex(8))

    def add(self, content: bytes) -> str:
        digest = digest_of(content)
        if not _use_file(path := self.root / "files" / digest):
            self._write(path, content)
        return digest

    def file(self, digest: str, fetch: Fetch) -> Path:
        path = self.root / "files" / digest
        if not _use_file(path):
            self._fetch(digest, fetch)
        return path

    def read(self, digest: str, fetch: Fetch) -> bytes:
        path = self.root / "files" / digest
        with suppress(FileNotFoundError):
            os.utime(path)
            if digest_of(content := path.read_bytes()) == digest:
                return content
        return self._fetch(digest, fetch)

    def _fetch(self, digest: str, fetch: Fetch) -> bytes:
        if digest_of(content := fetch(digest)) != digest:
            raise HostFailure(f"File {digest} did not arrive whole.")
        self._write(self.root / "files" / digest, content)
        return content

    def tree(self, digest: str, fetch: Fetch) -> Path:
        """A tar of plain files, unpacked. It may have been made by another worker, so it is not trusted."""
        path = self.root / "trees" / digest
        with suppress(FileNotFoundError):
            os.utime(path)
            if self.recall(f"tree {digest}") == _seal(path):
                return path
        with self.scratch() as fresh:
            _unpack(self.read(digest, fetch), fresh)
            with self._locked():
                # A tree that is right may be mounted in a running match, so it is never replaced.
                if not path.is_dir() or _contents(path) != _contents(fresh):
                    with suppress(FileNotFoundError):
                        self._set_aside(path)
                    fresh.rename(path)
                self.remember(f"tree {digest}", _seal(path))
        return path

    @contextmanager
    def snapshot(self, files: Mapping[str, str], fetch: Fetch) -> Iterator[Path]:
        """A folder of hard links to cached files: path -> digest."""
        with self.scratch() as folder:
            for name, digest in files.items():
                source = self.file(digest, fetch)
                target = _place(folder, name)
                try:
                    os.link(source, target)
                except OSError:
                    shutil.copy(source, target)
            yield folder

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder that a sandbox can read."""
        self.prepare()
        folder = Path(tempfile.mkdtemp(dir=self.root / "temporary"))
        try:
            folder.chmod(0o755)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def recall(self, key: str) -> bytes | None:
        path = self._note(key)
        try:
            os.utime(path)
            digest, _, content = path.read_bytes().partition(b"\n")
        except FileNotFoundError:
            return None
        return content if digest_of(content).encode() == digest else None

    def remember(self, key: str, content: bytes) -> None:
        self._write(self._note(key), digest_of(content).encode() + b"\n" + content)

    def _note(self, key: str) -> Path:
        """The prefix keeps these from release 0.1.0, which may share the cache and whose notes have no digest."""
        return self.root / "notes" / digest_of(f"checked {key}".encode())

    def prune(self, most_bytes: int = MAX_BYTES) -> None:
        """Remove what was used longest ago until the rest fits."""
        self.prepare()
        entries = []
        for kind in IN_USE_SECONDS:
            for path in (self.root / kind).iterdir():
                with suppress(FileNotFoundError):
                    size = sum(part.lstat().st_size for part in (path, *path.rglob("*")))
                    entries.append((path.lstat().st_mtime, size, path))
        excess = sum(size for _, size, _ in entries) - most_bytes
        for _, size, path in sorted(entries):
            with suppress(FileNotFoundError):
                if (excess > 0 or path.parent.name == "temporary") and self._remove_unless_used(path):
                    excess -= size

    def _remove_unless_used(self, path: Path) -> bool:
        with self._locked():
            if time.time() - path.lstat().st_mtime <= IN_USE_SECONDS[path.parent.name]:
                return False
            doomed = self._set_aside(path)
        if doomed.is_dir():
            shutil.rmtree(doomed, ignore_errors=True)
        else:
            doomed.unlink()
        return True

    def prune_daily(self) -> None:
        """For a cache that no worker looks after."""
        mark = self.root / "pruned"
        with suppress(OSError):
            if not mark.exists() or time.time() - mark.stat().st_mtime > DAY:
                mark.touch()
                self.prune()


def fingerprint(tree: Path) -> str:
    """Changes when anything in the tree is written, replaced, added or deleted. It reads no file."""
    marks = []
    for name, found in _entries(tree):
        written = (found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None
        marks.append((name, found.st_ino, found.st_mode, written))
    return digest_of(repr(marks).encode())


def has_digest(path: Path, digest: str) -> bool:
    with suppress(FileNotFoundError):
        return _digest_of_file(path) == digest
    return False


def _seal(tree: Path) -> bytes:
    """Nothing is flushed to disk as it is written, so a seal from before a power cut proves nothing."""
    booted_at = time.time() - time.clock_gettime(UPTIME)
    return f"{booted_at // 10} {fingerprint(tree)}".encode()


def _contents(tree: Path) -> list[tuple[str, int, str]]:
    """Each entry's name, permissions and digest."""
    return [
        (name, found.st_mode, _digest_of_file(tree / name) if stat.S_ISREG(found.st_mode) else "")
        for name, found in _entries(tree)
    ]


def _entries(tree: Path) -> list[tuple[str, os.stat_result]]:
    """Everything below a folder, in a fixed order. What vanishes meanwhile is left out."""
    found = []
    folders = [(str(tree), "")]
    while folders:
        inside, prefix = folders.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(inside) as entries:
            for entry in entries:
                found.append((prefix + entry.name, entry.stat(follow_symlinks=False)))
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, f"{prefix}{entry.name}/"))
    return sorted(found)


def _use_file(path: Path) -> bool:
    """Mark a cached file as used. False if it is missing or damaged."""
    with suppress(FileNotFoundError):
        os.utime(path)
    return has_digest(path, path.name)


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpack(content: bytes, folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            if member.isreg() and (source := archive.extractfile(member)):
                with _place(folder, member.name).open("wb") as file:
                    os.fchmod(file.fileno(), 0o755)
                    shutil.copyfileobj(source, file)


def _place(top: Path, name: str) -> Path:
    """Where `name` goes under `top`, with the folders above it made readable by a bot."""
    *folders, last = parts = name.split("/")
    if {"", ".", ".."} & set(parts):
        raise HostFailure(f"{name!r} is not a safe path.")
    for folder in folders:
        top /= folder
        with suppress(FileExistsError):
            top.mkdir()
            top.chmod(0o755)
    return top / last
