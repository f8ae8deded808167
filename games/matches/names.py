"""The name by which one bot knows another."""

import hashlib
import re
import unicodedata


def handle_for(name: str) -> str:
    """Stable, and safe as a file name and in a comma-separated list. A plain name is its own handle."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    handle = re.sub(r"[^A-Za-z0-9_.-]+", "-", plain).strip("-.")[:100]
    if handle and plain.isascii():
        return handle
    # Names in other scripts would all shrink to the same few characters.
    return f"{handle or 'bot'}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"
