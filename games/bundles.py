"""Folders packed so that the same files always give the same bytes, and so the same digest."""

import gzip
import io
import tarfile
import tempfile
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


def unpack_to(folder: Path, content: bytes) -> None:
    """Undo `pack`. The folder appears whole or not at all, even if several processes do this at once."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, tarfile.open(fileobj=io.BytesIO(content)) as tar:
        top = Path(scratch, "top")
        for member in tar:
            path = top / member.name
            if not member.isreg() or not path.resolve().is_relative_to(top.resolve()):
                continue
            if file := tar.extractfile(member):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.read())
        try:
            top.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
