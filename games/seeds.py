"""Seeds made from other seeds. Knowing one tells nothing of its siblings."""

import hashlib


def derive_seed(parent: int, *labels: object, bits: int = 52) -> int:
    """52 bits survive JavaScript's numbers."""
    digest = hashlib.sha256(":".join(map(str, (parent, *labels))).encode()).digest()
    return int.from_bytes(digest[:8]) >> (64 - bits)


def seat_seed(match_seed: int, position: int) -> int:
    """RINGSIDE_SEED: it fits a signed 32-bit integer, so that every language can read it."""
    return derive_seed(match_seed, "seat", position, bits=31)
