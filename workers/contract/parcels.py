"""A parcel is a message and its files in one body, which can be read a piece at a time."""

import hashlib
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Annotated, TypeVar

import orjson
from pydantic import Field, TypeAdapter

from workers.contract import MB, Digest, Message

MAX_MESSAGE_BYTES = 128 * MB
"""For the JSON of a parcel. Its files are never held whole, so they may be larger."""

M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class ParcelFile:
    """A file that is still inside its parcel, from where it can be copied a piece at a time."""

    parcel: IO[bytes]
    offset: int
    size: int
    digest: str

    def __len__(self) -> int:
        return self.size

    def chunks(self) -> Iterator[bytes]:
        self.parcel.seek(self.offset)
        for done in range(0, self.size, MB):
            yield self.parcel.read(min(MB, self.size - done))


Content = bytes | ParcelFile
_SIZES = TypeAdapter(dict[Digest, Annotated[int, Field(ge=0)]])


def parcel_parts(message: Message, files: Mapping[str, bytes]) -> list[bytes]:
    """A message and files by digest in one body: two lines of JSON, then the files end to end."""
    sizes = orjson.dumps({digest: len(content) for digest, content in files.items()})
    return [message.model_dump_json().encode(), b"\n", sizes, b"\n", *files.values()]


def pack_parcel(message: Message, files: Mapping[str, bytes]) -> bytes:
    return b"".join(parcel_parts(message, files))


def read_parcel(kind: type[M], parcel: IO[bytes]) -> tuple[M, dict[str, ParcelFile]]:
    """Raises ValueError if the parcel is malformed or a file does not match its digest."""
    end = parcel.seek(0, io.SEEK_END)
    parcel.seek(0)
    message = kind.model_validate_json(_line(parcel))
    sizes = _SIZES.validate_json(_line(parcel))
    offset = parcel.tell()
    files = {}
    for digest, size in sizes.items():
        file = ParcelFile(parcel, offset, size, digest)
        offset += size
        if offset > end or not _matches_its_digest(file):
            raise ValueError(f"File {digest} did not arrive whole.")
        files[digest] = file
    return message, files


def open_parcel(kind: type[M], body: bytes) -> tuple[M, dict[str, bytes]]:
    """As `read_parcel`, for a parcel that is in memory."""
    message, files = read_parcel(kind, io.BytesIO(body))
    return message, {digest: b"".join(file.chunks()) for digest, file in files.items()}


def _line(parcel: IO[bytes]) -> bytes:
    line = parcel.readline(MAX_MESSAGE_BYTES)
    if not line.endswith(b"\n"):
        raise ValueError(f"A parcel starts with two lines of JSON, each of at most {MAX_MESSAGE_BYTES // MB} MB.")
    return line


def _matches_its_digest(file: ParcelFile) -> bool:
    found = hashlib.sha256()
    for chunk in file.chunks():
        found.update(chunk)
    return found.hexdigest() == file.digest
