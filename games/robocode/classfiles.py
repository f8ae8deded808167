"""Just enough of Java's class file format to tell, without loading anything, which classes are robots."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass

MAGIC = b"\xca\xfe\xba\xbe"
PUBLIC = 0x0001
ABSTRACT = 0x0400
_TEXT = 1
_CLASS = 7
_LONG = 5
_DOUBLE = 6
_CONSTANT_SIZES = {
    3: 4,
    4: 4,
    5: 8,
    6: 8,
    7: 2,
    8: 2,
    9: 4,
    10: 4,
    11: 4,
    12: 4,
    15: 3,
    16: 2,
    17: 4,
    18: 4,
    19: 2,
    20: 2,
}


@dataclass(frozen=True)
class JavaClass:
    name: str
    """With slashes: sample/Walls."""
    parents: tuple[str, ...]
    """What it extends and implements."""
    flags: int


def read_class(content: bytes) -> JavaClass | None:
    """None if it is not a whole class file."""
    if not content.startswith(MAGIC):
        return None
    texts: dict[int, bytes] = {}
    classes: dict[int, int] = {}
    try:
        (count,) = struct.unpack_from(">H", content, 8)
        at = 10
        index = 1
        while index < count:
            tag, first = struct.unpack_from(">BH", content, at)
            if tag == _TEXT:
                texts[index] = content[at + 3 : at + 3 + first]
            elif tag == _CLASS:
                classes[index] = first
            at += 1 + (2 + first if tag == _TEXT else _CONSTANT_SIZES[tag])
            index += 2 if tag in (_LONG, _DOUBLE) else 1
        flags, this, parent, interfaces = struct.unpack_from(">4H", content, at)
        named = (this, *filter(None, [parent]), *struct.unpack_from(f">{interfaces}H", content, at + 8))
        name, *parents = (texts[classes[each]].decode() for each in named)
    except (struct.error, KeyError, UnicodeDecodeError):
        return None
    return JavaClass(name, tuple(parents), flags)


def ancestors(name: str, classes: Mapping[str, JavaClass]) -> set[str]:
    found: set[str] = set()
    waiting = [name]
    while waiting:
        if known := classes.get(waiting.pop()):
            waiting += set(known.parents) - found
            found.update(known.parents)
    return found
