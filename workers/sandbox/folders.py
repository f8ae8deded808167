"""Filling a sandbox's working folder before its program runs, and reading folders after it is dead."""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from workers.sandbox.spec import Collected

BIG_FILE = 1024 * 1024
BIG_FOLDER_BYTES = 4 * BIG_FILE
BIG_FOLDER_FILES = 60
MAX_MOUNTS = 300
MAX_DEPTH = 32
MAX_PATH_LENGTH = 255
PAGE = 4096


@dataclass(frozen=True)
class Layout:
    """Small things are copied, so that a bot may overwrite them. Big ones are mounted read-only, which is free."""

    folders: list[str] = field(default_factory=list)
    copied: list[str] = field(default_factory=list)
    mounted: list[str] = field(default_factory=list)
    room: int = 0


def room_for(sizes: Iterable[int]) -> int:
    return sum(size + PAGE for size in sizes)


@lru_cache(maxsize=256)
def layout_of(top: Path) -> Layout:
    folders = []
    copied = []
    sizes = []
    mounted: list[str] = []
    for folder, subfolders, names in os.walk(top):
        inside = os.path.relpath(folder, top)
        files = {os.path.normpath(f"{inside}/{name}"): os.lstat(f"{folder}/{name}").st_size for name in names}
        small = [size for size in files.values() if size <= BIG_FILE]
        crowded = len(small) + len(subfolders) > BIG_FOLDER_FILES or sum(small) > BIG_FOLDER_BYTES
        if inside != ".":
            if crowded and len(mounted) < MAX_MOUNTS:
                mounted.append(inside)
                subfolders.clear()
                continue
            folders.append(inside)
        for path, size in files.items():
            if size > BIG_FILE and len(mounted) < MAX_MOUNTS:
                mounted.append(path)
            else:
                copied.append(path)
                sizes.append(size)
    return Layout(folders, copied, mounted, room_for(sizes))


def fill(target: int, source: Path | None, files: Mapping[str, bytes], owner: int | None) -> None:
    """Everything is runnable, since archives so often lose that bit."""
    layout = layout_of(source) if source else Layout()
    parents = {str(parent) for path in files for parent in Path(path).parents}
    for folder in sorted({".", *layout.folders, *parents}):
        with suppress(FileExistsError):
            os.mkdir(folder, 0o755, dir_fd=target)
        if owner is not None:
            os.chown(folder, owner, owner, dir_fd=target)
    for path in layout.copied:
        with open(f"{source}/{path}", "rb", buffering=0) as original:
            _create(target, path, original.readall(), owner)
    for path, content in files.items():
        _create(target, path, content, owner)


def _create(target: int, path: str, content: bytes, owner: int | None) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755, dir_fd=target)
    try:
        if owner is not None:
            os.fchown(descriptor, owner, owner)
        left = memoryview(content)
        while left:
            left = left[os.write(descriptor, left) :]
    finally:
        os.close(descriptor)


class _Excess(Exception):
    pass


def collect(top: int, max_bytes: int, max_files: int) -> Collected:
    """Plain files only, reached by descriptor, so that no link can lead us to a file of the host."""
    files: dict[str, bytes] = {}
    skipped: list[str] = []
    total = entries = 0

    def visit(folder: int, prefix: str) -> None:
        nonlocal total, entries
        with os.scandir(folder) as listing:
            for entry in listing:
                path = prefix + entry.name
                facts = entry.stat(follow_symlinks=False)
                entries += 1
                is_file = stat.S_ISREG(facts.st_mode)
                # Folders are allowed for, but not without end.
                if len(files) + is_file > max_files or entries > 4 * max_files + 100:
                    raise _Excess(f"more than {max_files:,} files")
                if not (is_file or stat.S_ISDIR(facts.st_mode)) or not is_plain(path):
                    skipped.append(path if path.isprintable() else ascii(path))
                    continue
                total += facts.st_size if is_file else 0
                if total > max_bytes:
                    raise _Excess(f"more than {max_bytes / BIG_FILE:g} MB")
                if facts.st_mode & 0o500 != 0o500:
                    with suppress(OSError):
                        os.chmod(entry.name, 0o700, dir_fd=folder)
                child = os.open(entry.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
                try:
                    if is_file:
                        with open(child, "rb", closefd=False) as file:
                            files[path] = file.read(facts.st_size)
                    else:
                        visit(child, path + "/")
                finally:
                    os.close(child)

    with suppress(OSError):
        os.fchmod(top, 0o700)
    try:
        visit(top, "")
    except _Excess as excess:
        return Collected({}, [], str(excess))
    return Collected(dict(sorted(files.items())), sorted(skipped))


def is_plain(path: str) -> bool:
    return path.isprintable() and "\\" not in path and path.count("/") < MAX_DEPTH and len(path) <= MAX_PATH_LENGTH
