"""Folders packed so that the same files always give the same bytes, and so the same digest."""

import gzip
import io
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path


def files_in(folders: Iterable[Path]) -> dict[str, bytes]:
    """The files of our own folders (house bots, starters, games), later folders laid over earlier ones."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not {"__pycache__", ".git"} & set(path.relative_to(folder).parts)
    }


def pack(files: Mapping[str, bytes]) -> bytes:
    """A tar.gz with no dates or owners in it."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.mode = 0o755 if content.startswith((b"#!", b"\x7fELF")) else 0o644
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
