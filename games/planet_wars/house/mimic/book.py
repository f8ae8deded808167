"""The book: a file for each map, holding games in which somebody was beaten on it.

A line is one such game from the winner's side:

    match, loser, version   where it came from, and who lost
    homes                   the planets that the winner started with
    ours, theirs            for each turn, the [source, destination, ships] launched by the winner and by the loser
    held                    for each turn, the planets that the winner held after it
"""

import gzip
import hashlib
import json
import os
from collections.abc import Iterable

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "book")


def page_name(planets: Iterable[tuple[float, float, int, int]]) -> str:
    """Maps are known by each planet's x, y, growth and starting ships, because their names differ between sites."""
    text = repr([(float(x), float(y), growth, ships) for x, y, growth, ships in planets])
    return hashlib.sha256(text.encode()).hexdigest()[:12] + ".json.gz"


def read_page(folder: str, name: str) -> list[dict]:
    try:
        with gzip.open(os.path.join(folder, name)) as file:
            return json.load(file)
    except FileNotFoundError:
        return []


def write_page(folder: str, name: str, lines: list[dict]) -> None:
    replace(os.path.join(folder, name), gzip.compress(json.dumps(lines, separators=(",", ":")).encode(), mtime=0))


def replace(path: str, content: bytes) -> None:
    """All at once, so that an interrupted run never leaves half a file for the bot to crash on."""
    with open(path + ".new", "wb") as file:
        file.write(content)
    os.replace(path + ".new", path)
