"""The stored form of a match: gzipped JSON that holds frames, so that a viewer needs no rules."""

import re
import zlib
from collections.abc import Sequence
from itertools import chain
from typing import Any

import orjson

from games.errors import InputError
from games.interface import Outcome
from games.matches.frames import PackedFrames

FORMAT = 1
MAX_BYTES = 512 * 1024 * 1024
GZIP_WINDOW = 16 + zlib.MAX_WBITS
SEAT_NUMBER = re.compile(r"\{([0-9]{1,4})\}")


def fill_names(ending: str, names: Sequence[str]) -> str:
    """Put names in place of `{0}`, `{1}`… Not `str.format`: an ending may quote what a bot wrote."""
    return SEAT_NUMBER.sub(lambda seat: names[int(seat[1])] if int(seat[1]) < len(names) else seat[0], ending)


def write_replay(game_slug: str, map_name: str, seed: int, names: Sequence[str], outcome: Outcome) -> bytes:
    """The same match always gives the same bytes."""
    replay = {
        "format": FORMAT,
        "game": game_slug,
        "map": map_name,
        # Spliced in as text because orjson refuses integers past 64 bits, and a seed may be any integer.
        "seed": orjson.Fragment(str(seed)),
        "seats": [
            {"name": name, "rank": seat.rank, "score": seat.score, "fault": seat.fault, "detail": seat.detail}
            | ({} if seat.side is None else {"side": seat.side})
            for name, seat in zip(names, outcome.seats, strict=True)
        ],
        "turns": outcome.turns,
        "ending": fill_names(outcome.ending, names),
        "setup": outcome.setup,
    }
    frames = outcome.frames
    chunks = chain(
        [orjson.dumps(replay).removesuffix(b"}"), b',"frames":'],
        frames.json_chunks() if isinstance(frames, PackedFrames) else [orjson.dumps(frames)],
        [b',"graph":', orjson.dumps(outcome.graph), b"}"],
    )
    # Every match is compressed and few are watched, so speed matters more than size.
    packer = zlib.compressobj(1, wbits=GZIP_WINDOW)
    return b"".join([*map(packer.compress, chunks), packer.flush()])


def read_replay(content: bytes) -> dict[str, Any]:
    """Accepts a replay that a browser has already unzipped. Raises InputError for anything else."""
    try:
        replay = orjson.loads(unzipped(content) if content.startswith(b"\x1f\x8b") else content)
    except (zlib.error, orjson.JSONDecodeError):
        raise InputError("This is not a Ringside replay, or it is damaged.") from None
    if not isinstance(replay, dict) or "format" not in replay or "frames" not in replay:
        raise InputError("This is not a Ringside replay.")
    if replay["format"] != FORMAT:
        raise InputError(f"This replay is not in format {FORMAT}, the one that this Ringside reads. Upgrade Ringside.")
    return replay


def unzipped(content: bytes) -> bytes:
    stream = zlib.decompressobj(GZIP_WINDOW)
    text = stream.decompress(content, MAX_BYTES)
    if stream.unconsumed_tail:
        raise InputError(f"This replay unpacks to more than {MAX_BYTES // 2**20} MB.")
    return text
