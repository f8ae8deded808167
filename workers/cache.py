"""Files by digest, and built bots unpacked ready to mount. Several processes may share one cache."""

import io
import os
import secrets
import shutil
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
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for kind in IN_USE_SECONDS:
            (self.root / kind).mkdir(mode=0o700, exist_ok=True)

    def _write(self, path: Path, content: bytes) -> None:
        descriptor, name = tempfile.mkstemp(dir=self.root / "temporary")
        try:
            with open(descriptor, "wb") as file:
                os.fchmod(descriptor, 0o644)
                file.write(content)
            os.replace(name, path)
        except BaseException:
            os.unlink(name)
            raise

    def _is_there(self, path: Path) -> bool:
        """Also marks it as used."""
        try:
            # Nothing is flushed to disk as it is written, so what dates from before a power cut may be incomplete.
            from_before_boot = path.stat().st_mtime < time.time() - time.clock_gettime(UPTIME)
            if from_before_boot and path.parent.name != "notes" and not _is_intact_file(path):
                self._remove(path)
            os.utime(path)
        except FileNotFoundError:
            return False
        return True

    def _remove(self, path: Path) -> None:
        """Renamed first, so that nobody finds half a tree. That needs no room on a full disk."""
        doomed = path.rename(self.root / "temporary" / secrets.token_hex(8))
        shutil.rmtree(doomed, ignore_errors=True) if doomed.is_dir() else doomed.unlink()

    def add(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self._is_there(path := self.root / "files" / digest):
            self._write(path, content)
        return digest

    def file(self, digest: str, fetch: Fetch) -> Path:
        path = self.root / "files" / digest
        if not self._is_there(path) and self.add(fetch(digest)) != digest:
            raise HostFailure(f"File {digest} did not arrive whole.")
        return path

    def read(self, digest: str, fetch: Fetch) -> bytes:
        path = self.file(digest, fetch)
        if digest_of(content := path.read_bytes()) != digest:
            path.unlink(missing_ok=True)
            return self.file(digest, fetch).read_bytes()
        return content

    def tree(self, digest: str, fetch: Fetch) -> Path:
        """A tar of plain files, unpacked. It may have been made by another worker, so it is not trusted."""
        if self._is_there(path := self.root / "trees" / digest):
            return path
        with self._scratch() as folder, tarfile.open(fileobj=io.BytesIO(self.read(digest, fetch))) as archive:
            for member in archive:
                if member.isreg() and (source := archive.extractfile(member)):
                    with _place(folder, member.name).open("wb") as file:
                        os.fchmod(file.fileno(), 0o755)
                        shutil.copyfileobj(source, file)
            try:
                folder.rename(path)
            except OSError:
                if not path.is_dir():  # Otherwise another slot was quicker.
                    raise
        return path

    @contextmanager
    def snapshot(self, files: Mapping[str, str], fetch: Fetch) -> Iterator[Path]:
        """A folder of hard links to cached files: path -> digest."""
        with self._scratch() as folder:
            for name, digest in files.items():
                source = self.file(digest, fetch)
                target = _place(folder, name)
                try:
                    os.link(source, target)
                except OSError:
                    shutil.copy(source, target)
            yield folder

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.root / "temporary"))
        try:
            folder.chmod(0o755)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def recall(self, key: str) -> bytes | None:
        path = self.root / "notes" / digest_of(key.encode())
        return path.read_bytes() if self._is_there(path) else None

    def remember(self, key: str, content: bytes) -> None:
        self._write(self.root / "notes" / digest_of(key.encode()), content)

    def prune(self, most_bytes: int = MAX_BYTES) -> None:
        """Remove what was used longest ago until the rest fits."""
        entries = []
        for kind in IN_USE_SECONDS:
            for path in (self.root / kind).iterdir():
                with suppress(FileNotFoundError):
                    size = sum(part.lstat().st_size for part in (path, *path.rglob("*")))
                    entries.append((path.lstat().st_mtime, size, path))
        excess = sum(size for _, size, _ in entries) - most_bytes
        for _, size, path in sorted(entries):
            with suppress(FileNotFoundError):
                wanted_gone = excess > 0 or path.parent.name == "temporary"
                if wanted_gone and time.time() - path.lstat().st_mtime > IN_USE_SECONDS[path.parent.name]:
                    self._remove(path)
                    excess -= size

    def prune_daily(self) -> None:
        """For a cache that no worker looks after."""
        mark = self.root / "pruned"
        with suppress(OSError):
            if not mark.exists() or time.time() - mark.stat().st_mtime > DAY:
                mark.touch()
                self.prune()


def _is_intact_file(path: Path) -> bool:
    return path.is_file() and digest_of(path.read_bytes()) == path.name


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
