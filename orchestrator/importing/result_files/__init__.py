"""Reads results that were played elsewhere. The format is told from the content, never from the file's name."""

import io
import zlib

from games.errors import InputError
from games.text import decode_text
from workers.contract import MB

from . import manager, table
from .played import MAX_GAMES, Results

MAX_MB = 100
"""Packed or unpacked."""
MAX_LINES = 5_000_000
MAX_GZIP_MEMBERS = 100_000
PIECE = 16 * 1024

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
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if manager.is_script(text):
        results = manager.read_script(text)
    elif manager.is_raw(text):
        raise InputError(
            "This is the Tournament Manager's raw results.txt. Run its parse_results.bat, and import the "
            "detailed_results.txt that it writes."
        )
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
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise InputError(f"The file has more than {MAX_LINES:,} lines. The limit is that, and {MAX_GAMES:,} games.")
    for mark, kind in OTHER_MARKS.items():
        if content.startswith(mark):
            raise InputError(f"The file is {kind}. Unpack it, or save it as CSV; only gzip is opened here.")
    return content


def _gunzip(packed: bytes, most: int) -> bytes:
    """A file that is appended to has several members. Each is fed small pieces, so that none copies the whole rest."""
    content = io.BytesIO()
    source = io.BytesIO(packed)
    member = None
    members = 0
    piece = b""
    while content.tell() < most and (piece := piece or source.read(PIECE)):
        if member is None:
            if not (piece := piece.lstrip(b"\0")):
                continue
            member = zlib.decompressobj(zlib.MAX_WBITS | 16)
            members += 1
        if members > MAX_GZIP_MEMBERS:
            raise InputError(f"The gzip file has more than {MAX_GZIP_MEMBERS:,} parts. Unpack it, and pack it again.")
        try:
            content.write(member.decompress(piece, most - content.tell()))
        except zlib.error:
            raise InputError("The gzip file is damaged. Copy it again.") from None
        piece = member.unused_data
        if member.eof:
            member = None
    if member and content.tell() < most:
        raise InputError("The gzip file is cut short. Copy it again.")
    return content.getvalue()
