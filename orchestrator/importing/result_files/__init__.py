"""Reads results that were played elsewhere. The format is told from the content, never from the file's name."""

import zlib

from games.errors import InputError
from games.text import decode_text
from workers.contract import MB

from . import manager, table
from .played import Results

MAX_MB = 100
"""Packed or unpacked."""

GZIP_MARK = b"\x1f\x8b"
OTHER_MARKS = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!": "a rar archive",
}


def read_results(content: bytes) -> Results:
    """Raises InputError, naming the line."""
    text = decode_text(_unpacked(content))
    if not text.strip():
        raise InputError("The file is empty.")
    if manager.is_script(text):
        results = manager.read_script(text)
    elif manager.is_report(text):
        results = manager.read_report(text)
    else:
        results = table.read_table(text)
    if not results.games:
        raise InputError("The file holds no game that counts.")
    return results


def _unpacked(content: bytes) -> bytes:
    largest = MAX_MB * MB
    if len(content) <= largest and content.startswith(GZIP_MARK):
        content = _gunzip(content, largest + 1)
    if len(content) > largest:
        raise InputError(f"The file holds more than {MAX_MB} MB, which is the limit.")
    for mark, kind in OTHER_MARKS.items():
        if content.startswith(mark):
            raise InputError(f"The file is {kind}. Unpack it, or save it as CSV; only gzip is opened here.")
    return content


def _gunzip(packed: bytes, most: int) -> bytes:
    content = bytearray()
    # A file that is appended to has several members.
    while packed.strip(b"\0") and len(content) < most:
        member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            content += member.decompress(packed, most - len(content))
        except zlib.error:
            raise InputError("The gzip file is damaged. Copy it again.") from None
        if not member.eof and len(content) < most:
            raise InputError("The gzip file is cut short. Copy it again.")
        packed = member.unused_data
    return bytes(content)
