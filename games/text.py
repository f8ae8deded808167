"""Text as people really save it."""

import codecs
import math

from charset_normalizer import from_bytes

from games.errors import InputError

# In order of preference, so that the same bytes always give the same text. UTF-16 and UTF-32 need their mark.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def decode_text(content: bytes, name: str = "The file") -> str:
    """A file's text with LF line ends and no byte-order mark. Raises InputError, which starts with `name`."""
    allowed = [each for each in ENCODINGS if each != "cp1252" or not content.startswith(BYTE_ORDER_MARKS)]
    # No threshold: source code and maps look like a mess to a library that expects prose.
    matches = from_bytes(content, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False, steps=1)
    best = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    text = "" if best is None else str(best)
    # Binaries and unmarked UTF-16 often pass for UTF-8, but are full of zeros. A stray zero does no harm.
    if best is None or text.count("\0") > len(text) / 4:
        raise InputError(f"{name} is not text in an encoding that Ringside reads. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
