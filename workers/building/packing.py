"""A bot on the author's disk as one upload. It imports no sandbox, so that `ringside submit` needs no Unix."""

import gzip
import io
import os
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path

from games.errors import InputError
from games.interface import Game
from workers.building.archives import junk_in
from workers.contract import MB, Limits

DEFAULT_LIMITS = Limits()
HOUSE = "house:"


@dataclass(frozen=True)
class Upload:
    name: str
    filename: str
    content: bytes
    game: Game | None = None
    """Its engine or its launcher has a say in the build."""
    is_house_bot: bool = False


def read_upload(argument: str, base: Path = Path(), limits: Limits = DEFAULT_LIMITS) -> Upload:
    """A folder, an archive or one source file, whatever its game. Raises InputError."""
    path = Path(os.path.abspath(base / os.path.expanduser(argument)))
    filename = os.fsencode(path.name).decode(errors="replace")
    try:
        if path.is_dir() and argument:
            return Upload(filename, f"{filename}.tar.gz", _pack_folder(path, limits))
        if not path.is_file():
            raise InputError(f"There is no bot at {argument}. A bot is a folder, an archive, a file or house:NAME.")
        if path.stat().st_size > limits.upload_mb * MB:
            raise InputError(f"{filename} is over the upload limit of {limits.upload_mb} MB.")
        return Upload(re.sub(r"(?i)(?<=.)(\.tar)?\.[^.]+$", "", filename), filename, path.read_bytes())
    except OSError as error:
        raise InputError(f"{error.filename or argument} cannot be read: {error.strerror}.") from None


def _pack_folder(top: Path, limits: Limits) -> bytes:
    """Links and devices go in as they are, to be judged by the same rules as any archive's."""

    def refuse(error: OSError) -> None:
        raise error

    paths: list[Path] = []
    size = 0
    for folder, subfolders, names in os.walk(top, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not junk_in(name) and not _is_made_by_a_tool(folder, name)]
        linked = [name for name in subfolders if Path(folder, name).is_symlink()]
        found = [Path(folder, name) for name in (*names, *linked) if not junk_in(name)]
        paths += found
        size += sum(path.lstat().st_size for path in found)
        if len(paths) > limits.upload_files:
            raise InputError(f"{top.name} holds more than the limit of {limits.upload_files:,} files.")
        if size > limits.unpacked_mb * MB:
            raise InputError(f"{top.name} holds more than the limit of {limits.unpacked_mb} MB.")
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", mtime=0, compresslevel=6) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        for path in sorted(paths):
            member = tarfile.TarInfo(path.relative_to(top).as_posix())
            content = b""
            if path.is_symlink():
                member.type = tarfile.SYMTYPE
                member.linkname = os.path.relpath(path.resolve(), path.parent.resolve())
            elif path.is_file():
                content = path.read_bytes()
                member.size = len(content)
                member.mode = 0o755 if os.access(path, os.X_OK) else 0o644
            else:
                member.type = tarfile.FIFOTYPE
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def _is_made_by_a_tool(*folder: str) -> bool:
    """A Python environment under any name, or a cache such as Cargo's target/."""
    return any(Path(*folder, mark).is_file() for mark in ("pyvenv.cfg", "CACHEDIR.TAG"))
