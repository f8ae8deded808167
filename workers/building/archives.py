"""Reading an upload into memory, judged by its content. Nothing here touches the disk, so nothing can escape to it."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any, cast

from games.errors import InputError
from games.plurals import listed
from workers.contract import MB, Limits

JUNK = {
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".hg", ".svn", ".idea", ".vs", ".vscode"),
    *("__pycache__", ".venv", "venv", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
}
UNSUPPORTED = {b"Rar!\x1a\x07": "rar", b"7z\xbc\xaf\x27\x1c": "7z", b"\x28\xb5\x2f\xfd": "Zstandard"}
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error, EOFError, OSError)
# What the standard library raises when a header holds nonsense.
NONSENSE = (ValueError, OverflowError, NotImplementedError, IndexError, RecursionError)
BLOCK = tarfile.BLOCKSIZE
ENTRIES_PER_FILE = 20
"""Folders and junk do not count as files, but there is a limit to them too."""
MAX_PATH_LENGTH = 240
MAX_DEPTH = 30
ENVIRONMENT_MARK = "pyvenv.cfg"
MAX_ENVIRONMENTS = 8
_OF_AN_ENVIRONMENT = re.compile(
    r"(?i)(?:bin|scripts|include|share|etc|lib64|lib/(?:python[\d.]+t?|site-packages))(?:/|$)"
    r"|(?:pyvenv\.cfg|\.gitignore|CACHEDIR\.TAG|\.lock)$"
)
UNICODE_PATH = 0x7075
MAX_EXTRA_FIELDS = 20
STREAM_MARKS = (b"\x1f\x8b\x08", b"BZh", b"\xfd7zXZ\0")
MAX_STREAMS = 70_000
"""Compressed streams, end to end. Some tools start one every 64 kB, and an empty one costs time and yields nothing."""


@dataclass
class Unpacked:
    files: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)


def junk_in(path: str) -> str | None:
    return next((part for part in path.split("/") if part in JUNK or part.startswith("._")), None)


def unpack(content: bytes, filename: str, limits: Limits) -> Unpacked:
    """Raises InputError, whatever the bytes."""
    filename = re.split(r"[/\\]", filename)[-1] or "the upload"
    if len(content) > limits.upload_mb * MB:
        raise InputError(f"{filename} is over the upload limit of {limits.upload_mb} MB.")
    if not content:
        raise InputError(f"{filename} is empty.")
    for magic, kind in UNSUPPORTED.items():
        if content.startswith(magic):
            raise InputError(f"{filename} is a {kind} archive, which Ringside cannot open. Send a zip or a tar.gz.")
    try:
        return _Reader(filename, limits).unpack(content)
    except InputError:
        # A virtual environment links to its Python, and may hold more than the limits allow.
        survey = _Survey(filename, limits)
        with suppress(InputError):
            survey.unpack(content)
        if not (environments := environments_in(survey.marks)):
            raise
    return _Reader(filename, limits, environments).unpack(content)


def environments_in(paths: Iterable[str]) -> list[str]:
    """The folders that are Python's virtual environments, whatever they are called."""
    marks = (path for path in paths if posixpath.basename(path) == ENVIRONMENT_MARK)
    return [posixpath.dirname(path) for path in islice(marks, MAX_ENVIRONMENTS)]


def environment_of(path: str, environments: Iterable[str]) -> str | None:
    """Its name, for people. `python -m venv .` makes one of the bot's own folder, so only its usual parts count."""
    for folder in environments:
        start = posixpath.join(folder, "")
        if path.startswith(start) and _OF_AN_ENVIRONMENT.match(path, len(start)):
            return f"the virtual environment {start}" if folder else "a virtual environment"
    return None


class _Bounded:
    """A stream that refuses to inflate without end, even within a tar header."""

    def __init__(self, stream: io.BufferedIOBase, max_bytes: int, refusal: InputError) -> None:
        self.stream = stream
        self.max_bytes = max_bytes
        self.refusal = refusal
        self.tell = stream.tell
        self.at_end_mark = False

    def read(self, size: int) -> bytes:
        if size < 0:
            raise tarfile.ReadError("a negative size")
        if self.tell() + size > self.max_bytes:
            raise self.refusal
        data = self.stream.read(size)
        self.at_end_mark = data == bytes(BLOCK)
        return data

    def seek(self, position: int) -> int:
        if position > self.max_bytes:
            raise self.refusal
        return self.stream.seek(position)


class _Padded(io.BytesIO):
    """gzip skips the zeros between members one `read(1)` at a time, which is slow for megabytes of them."""

    def __init__(self, content: bytes, refusal: InputError) -> None:
        super().__init__(content)
        self.refusal = refusal
        self.single_bytes = 0

    def read(self, size: int | None = -1) -> bytes:
        if size == 1:
            self.single_bytes += 1
        if self.single_bytes > MB:
            raise self.refusal
        return super().read(size)


class _Reader:
    def __init__(self, filename: str, limits: Limits, environments: Sequence[str] = ()) -> None:
        self.environments = environments
        self.filename = filename
        self.limits = limits
        self.files: dict[str, bytes] = {}
        self.links: dict[str, str] = {}
        self.dropped: set[str] = set()
        self.backslashes = False
        self.entries = 0
        self.count = 0
        self.size = 0
        self.too_big = self.refusal(f"unpacks to more than the limit of {limits.unpacked_mb} MB")

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.filename} {reason}.")

    def unpack(self, content: bytes) -> Unpacked:
        try:
            self.read(content)
        except (*DAMAGE, *NONSENSE) as error:
            raise self.refusal(f"is truncated or damaged ({error}). Pack it and send it again") from None
        return self.finish()

    def read(self, content: bytes) -> None:
        name = self.filename
        raw = io.BytesIO(content)
        if content.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
            # zipfile lists every entry before it returns, which would be slow for a million.
            if content.count(b"PK\x01\x02") > ENTRIES_PER_FILE * max(self.limits.upload_files, 5000):
                raise self.refusal(f"holds more than the limit of {self.limits.upload_files:,} files")
            with zipfile.ZipFile(raw) as archive:
                # A jar is a program as it stands.
                has_classes = any(member.endswith(".class") for member in archive.namelist())
                if not (name.lower().endswith(".jar") and has_classes):
                    return self.read_zip(archive)
            raw.seek(0)
        for mark in STREAM_MARKS:
            if content.startswith(mark) and content.count(mark) > MAX_STREAMS:
                raise self.refusal(f"is compressed in more than {MAX_STREAMS:,} parts. Pack it again")
        stream: io.BufferedIOBase = raw
        if content.startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=_Padded(content, self.refusal("holds more than 1 MB of gzip padding")))
        elif re.match(rb"BZh[1-9]1AY&SY", content):
            stream = bz2.BZ2File(raw)
        elif content.startswith(b"\xfd7zXZ\0"):
            stream = lzma.LZMAFile(raw)  # noqa: SIM115
        head = stream.read(BLOCK)
        stream.seek(0)
        if head[257:262] == b"ustar" or head == bytes(BLOCK) or _is_tar_header(head):
            return self.read_tar(stream)
        if stream is not raw:
            name = re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)
        if name.lower().endswith((".zip", ".tar", ".tgz")):
            raise self.refusal("is not a zip or tar archive: it is truncated, damaged or something else")
        data = stream.read(self.limits.unpacked_mb * MB + 1)
        if path := self.admit(name, len(data)):
            self.files[path] = data
        return None

    def read_zip(self, archive: zipfile.ZipFile) -> None:
        wanted = []
        for member in archive.infolist():
            name = member.orig_filename
            kind = stat.S_IFMT(member.external_attr >> 16)
            if not member.flag_bits & 0x800:
                stored = name.encode("cp437", errors="replace")
                name = _unicode_path(member.extra, stored) or _decoded(stored, "cp437")
            is_folder = name.endswith(("/", "\\")) or kind == stat.S_IFDIR
            if not (path := self.admit(name, None if is_folder else member.file_size)):
                continue
            if member.flag_bits & 0x41:
                raise self.refusal("is encrypted. Pack it again without a password")
            if kind not in (0, stat.S_IFREG, stat.S_IFLNK):
                raise self.refusal(f"holds a device or pipe, {path}. Only files and folders are accepted")
            # zipfile inflates the other methods without a bound.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.refusal("uses an unusual compression method. Pack it as an ordinary (deflate) zip")
            wanted.append((path, member, kind))
        for path, member, kind in wanted:
            with archive.open(member) as file:
                data = file.read(member.file_size + 1)
            if kind == stat.S_IFLNK:
                self.link(path, _decoded(data, "cp437"), posixpath.dirname(path))
            else:
                self.files[path] = data

    def read_tar(self, stream: io.BufferedIOBase) -> None:
        headers = MB + self.limits.upload_files * 8 * BLOCK
        bounded = _Bounded(stream, self.limits.unpacked_mb * MB + headers, self.too_big)
        with tarfile.open(fileobj=cast(Any, bounded), mode="r:", encoding="utf-8") as archive:
            for member in archive:
                if member.size < 0:
                    raise tarfile.ReadError("a negative size")
                name = _decoded(member.name.encode(errors="surrogateescape"), "latin-1")
                size = None if member.isdir() else member.size
                path = self.admit(name, size)
                if not path:
                    continue
                if member.issym() or member.islnk():
                    self.link(path, member.linkname, posixpath.dirname(path) if member.issym() else "")
                elif member.isreg():
                    self.files[path] = cast(IO[bytes], archive.extractfile(member)).read()
                else:
                    raise self.refusal(f"holds a device or pipe, {path}. Only files and folders are accepted")
        # tarfile takes a cut between two files for the end.
        if not bounded.at_end_mark:
            raise tarfile.ReadError("it ends early")
        while bounded.read(64 * 1024):  # Reaching the end verifies the checksum.
            pass

    def admit(self, name: str, size: int | None) -> str | None:
        """The clean path of a file to keep. None for junk, and for a folder, which has no size."""
        self.entries += 1
        self.backslashes |= "\\" in name
        name = unicodedata.normalize("NFC", name.replace("\\", "/"))
        parts = [part for part in name.split("/") if part not in ("", ".")]
        shown = name[:MAX_PATH_LENGTH] if name.isprintable() else ascii(name[:MAX_PATH_LENGTH])
        if name.startswith("/") or re.match(r"[A-Za-z]:/", name):
            raise self.refusal(f"holds an absolute path, {shown}. Pack it from inside the bot's folder")
        if ".." in parts:
            raise self.refusal(f"holds a path that leaves its folder, {shown}. Pack it from inside the bot's folder")
        path = "/".join(parts)
        if self.entries > ENTRIES_PER_FILE * self.limits.upload_files:
            raise self.refusal(f"holds more than the limit of {self.limits.upload_files:,} files")
        # macOS keeps a folder's icon in a file called "Icon\r".
        icon = "Icon" if parts[-1:] == ["Icon\r"] else None
        if junk := junk_in(path) or icon or environment_of(path, self.environments):
            self.dropped.add("._*" if junk.startswith("._") else junk)
            return None
        if size is None:
            return None
        if not path or re.search(r"[\x00-\x1f\x7f]", path):
            raise self.refusal(f"holds a file with an unusable name, {name[:MAX_PATH_LENGTH]!a}")
        if len(path.encode()) > MAX_PATH_LENGTH or len(parts) > MAX_DEPTH:
            raise self.refusal(
                f"holds a path over the limit of {MAX_PATH_LENGTH} bytes or {MAX_DEPTH} folders, {shown}"
            )
        self.count += 1
        self.grow(size)
        return path

    def grow(self, size: int) -> None:
        self.size += size
        if self.count > self.limits.upload_files:
            raise self.refusal(f"holds more than the limit of {self.limits.upload_files:,} files")
        if self.size > self.limits.unpacked_mb * MB:
            raise self.too_big

    def link(self, path: str, target: str, base: str) -> None:
        target = unicodedata.normalize("NFC", target.replace("\\", "/"))
        resolved = posixpath.normpath(posixpath.join(base, target))
        if resolved.startswith("/") or resolved.split("/")[0] == "..":
            raise self.refusal(f"holds a link that leaves its folder: {path} points to {target[:MAX_PATH_LENGTH]!a}")
        self.links[path] = resolved

    def follow_links(self) -> list[str]:
        """Links become copies. Returns those that lead nowhere."""
        originals = dict(self.files)
        dangling = []
        folders = folders_of(originals)
        for path, target in self.links.items():
            for _ in range(8):
                target = self.links.get(target, target)
            if target in originals:
                self.grow(len(originals[target]))
                self.files[path] = originals[target]
            elif target in folders:
                for name, content in originals.items():
                    if not name.startswith(target + "/"):
                        continue
                    if copy := self.admit(path + name.removeprefix(target), len(content)):
                        self.files[copy] = content
            else:
                dangling.append(path)
        return dangling

    def finish(self) -> Unpacked:
        # With everything in a wrapper folder, that folder is the one that links must not leave.
        tops = {path.split("/")[0] for path in (*self.files, *self.links)}
        for path, target in self.links.items():
            if len(tops) == 1 and "/" in path and target.split("/")[0] not in tops:
                raise self.refusal(
                    f"holds a link that leaves its folder: {path} points to {target[:MAX_PATH_LENGTH]!a}"
                )
        dangling = self.follow_links()
        if not self.files:
            raise self.refusal("is empty: it holds no files" + (" but system ones" if self.dropped else ""))
        if clashes := folders_of(self.files) & self.files.keys():
            raise self.refusal(f"holds both a file and a folder called {min(clashes)}")
        repairs = []
        if self.dropped:
            repairs.append(f"Dropped {listed(sorted(self.dropped))}.")
        if self.backslashes:
            repairs.append("Turned the backslashes of Windows paths into slashes.")
        if followed := sorted(self.links.keys() - set(dangling)):
            repairs.append(f"Replaced links with copies: {listed(followed)}.")
        if dangling:
            repairs.append(f"Dropped links that lead nowhere: {listed(dangling)}.")
        return Unpacked(self.files, repairs)


class _Survey(_Reader):
    """Passes over an archive and keeps none of its files, to learn where its virtual environments are."""

    def __init__(self, filename: str, limits: Limits) -> None:
        super().__init__(filename, limits)
        self.marks: list[str] = []

    def admit(self, name: str, size: int | None) -> None:
        if path := super().admit(name, size if name.endswith(ENVIRONMENT_MARK) else None):
            self.marks.append(path)


def folders_of(files: dict[str, bytes]) -> set[str]:
    return {path[: slash.start()] for path in files for slash in re.finditer("/", path)}


def _decoded(name: bytes, otherwise: str) -> str:
    """Most tools write UTF-8 names, whether or not they say so."""
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode(otherwise)


def _unicode_path(extra: bytes, stored: bytes) -> str | None:
    """Info-ZIP's Unicode Path field, in which Windows tools give a name that they stored in the local code page."""
    at = 0
    for _ in range(MAX_EXTRA_FIELDS):
        if at + 4 > len(extra):
            break
        kind, size = struct.unpack_from("<HH", extra, at)
        value = extra[at + 4 : at + 4 + size]
        # The checksum shows whether a tool that did not know the field has since renamed the file.
        if kind == UNICODE_PATH and value[:5] == struct.pack("<BI", 1, zlib.crc32(stored)):
            with suppress(UnicodeDecodeError):
                return value[5:].decode()
        at += 4 + size
    return None


def _is_tar_header(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True
