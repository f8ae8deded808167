"""Reads results that were played elsewhere. A game's own record is told by its suffix, and the rest by content."""

import io
import zlib

from games.errors import InputError
from games.interface import Game
from games.matches.records import game_of_record, has_suffix, reads_records
from games.text import decode_text
from workers.contract import MB

from . import manager, table
from .played import MAX_GAMES, Results
from .records import read_recorded

MAX_MB = 100
"""Packed or unpacked."""
MAX_LINES = 5_000_000
MAX_GZIP_MEMBERS = 100_000
PIECE = 16 * 1024
RESULT_SUFFIXES = (".csv", ".tsv", ".txt", ".js")
"""These are taken for a game's record only if that game is named, and has that suffix."""

GZIP_MARK = b"\x1f\x8b"
OTHER_MARKS = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!": "a rar archive",
}


def read_results(content: bytes, filename: str = "", game: Game | None = None) -> Results:
    """Raises InputError, naming the line."""
    content = _unpacked(content)
    is_table = any(has_suffix(filename, suffix) for suffix in RESULT_SUFFIXES)
    if game is None and not is_table:
        game = game_of_record(filename, content)
    if not (game and game.record):
        results = _read_text(content)
    elif has_suffix(filename, game.record.suffix):
        results = read_recorded(game, content)
    else:
        try:
            results = _read_text(content)
        except InputError:
            if is_table or not reads_records(game):
                raise
            results = read_recorded(game, content)
    if not results.games:
        raise InputError("The file holds no game that counts.")
    return results


def _read_text(content: bytes) -> Results:
    text = decode_text(content)
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if manager.is_script(text):
        return manager.read_script(text)
    if manager.is_raw(text):
        raise InputError(
            "This is the Tournament Manager's raw results.txt. Run its parse_results.bat, and import the "
            "detailed_results.txt that it writes."
        )
    return manager.read_report(text) if manager.is_report(text) else table.read_table(text)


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
