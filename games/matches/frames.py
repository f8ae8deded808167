"""A referee's frames, kept as compressed JSON. As Python objects they would take many times their size."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import orjson

MAX_DEPTH = 250
"""Of a message's brackets. orjson cannot write much more."""

_CHUNK = 1024 * 1024
_SQUARE = bytes.maketrans(b"{}", b"[]")
_OTHERS = bytes(set(range(256)) - set(b'[]{}"'))


class PackedFrames(Sequence[Any]):
    def __init__(self) -> None:
        self._packer = zlib.compressobj(1)
        self._packed = bytearray()
        self._count = 0

    def add(self, frame_json: bytes | memoryview) -> None:
        if self._count:
            self._packed += self._packer.compress(b",")
        self._packed += self._packer.compress(frame_json)
        self._count += 1

    def json_chunks(self) -> Iterator[bytes]:
        """Together they are a JSON list."""
        packed = memoryview(self._packed + self._packer.copy().flush())
        unpacker = zlib.decompressobj()
        yield b"["
        # Deflate packs at most about a thousand bytes into one.
        for start in range(0, len(packed), _CHUNK // 64):
            yield unpacker.decompress(packed[start : start + _CHUNK // 64])
        yield b"]"

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._frames[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        """A compressor cannot be sent to another process."""
        return list, (self._frames,)

    @cached_property
    def _frames(self) -> list[Any]:
        return list(orjson.loads(b"".join(self.json_chunks())))


def is_too_deep(json: bytes) -> bool:
    """Looks at the brackets alone, without parsing. Brackets that do not pair up are the parser's to report."""
    if json.count(b"[") + json.count(b"{") <= MAX_DEPTH:
        return False
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_SQUARE, _OTHERS).replace(b'""', b"")
    brackets = re.sub(rb'"[^"]*"', b"", marks)
    for _ in range(MAX_DEPTH):
        # Each pass peels off the innermost level.
        if b"[]" not in brackets or b"[" * (MAX_DEPTH + 1) in brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    return b"[]" in brackets
