"""Finds the bots that share the most fingerprints, and the passages in which they do."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from workers.building.fingerprints import RUN, Fingerprinted, TooSlow, fingerprinted, processor_limit
from workers.building.opened_sources import OpenedSource
from workers.building.repairs import BUNDLED, extension_of
from workers.contract.similarity import (
    MAX_LINE_LENGTH,
    MAX_LINES,
    MAX_PAIRS,
    MAX_PASSAGES,
    Excerpt,
    Pair,
    Passage,
    Similarities,
    SimilaritySettings,
)
from workers.contract.sources import text_of

MAX_BOT_BYTES = 512 * 1024
MAX_BOT_SECONDS = 30
MIN_SHARED = 15
"""Fewer fingerprints than this, which is about four lines, are shared by chance."""
FEWEST_COMMON = 10
COMMON_SHARE = 0.25
"""Code that more than FEWEST_COMMON bots have, and more than this share of all, was handed out or is an idiom."""
MAX_CANDIDATES = 8
"""Of the places at which a repeated fingerprint occurs, how many are tried for the longest passage."""


@dataclass(frozen=True)
class Place:
    file: Fingerprinted
    at: int


def compare(sources: Iterable[OpenedSource], settings: SimilaritySettings, extensions: Collection[str]) -> Similarities:
    read = cache(fingerprinted)  # Most bots hold some of the same files.
    given = (read(path, text) for path, text in settings.starters if extension_of(path) in extensions)
    # Every hash, since winnowing may keep others once the code around them has changed.
    left_out = {value for file in given if file for value in file.hashes.tolist()}
    bots: dict[str, list[Fingerprinted]] = {}
    notes = {}
    for source in sources:
        bots[source.key], notes[source.key] = _files_of(source, extensions, read)
    holders = _holders(bots, left_out)
    common_above = max(FEWEST_COMMON, int(len(bots) * COMMON_SHARE))
    left_out.update(value for value, keys in holders.items() if len(keys) > common_above)
    groups = Counter(tuple(keys) for keys in holders.values() if len(keys) <= common_above)

    own: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for keys, count in groups.items():
        own.update(dict.fromkeys(keys, count))
        shared.update(dict.fromkeys(combinations(keys, 2), count))
    for key in bots:
        if own[key] < MIN_SHARED and not notes[key]:
            notes[key] = "It has next to no code besides the starter’s, or what many bots have."

    def closeness(keys: tuple[str, str]) -> tuple[float, int]:
        """By the smaller bot, so that padding a copy with other code does not hide it."""
        return shared[keys] / min(own[key] for key in keys), shared[keys]

    house = set(settings.house)
    leads = [keys for keys, count in shared.items() if count >= MIN_SHARED and not house.issuperset(keys)]
    pairs = [
        Pair(
            left=left,
            right=right,
            shared=shared[left, right],
            left_share=shared[left, right] / own[left],
            right_share=shared[left, right] / own[right],
            passages=_passages(bots[left], bots[right], left_out),
        )
        for left, right in sorted(leads, key=closeness, reverse=True)[:MAX_PAIRS]
    ]
    return Similarities(
        pairs=pairs,
        compared=sum(count >= MIN_SHARED for count in own.values()),
        common_above=common_above,
        notes={key: note for key, note in notes.items() if note},
    )


def _files_of(
    source: OpenedSource, extensions: Collection[str], read: Callable[[str, str], Fingerprinted | None]
) -> tuple[list[Fingerprinted], str]:
    """Its files, and what was left out of them."""
    if source.error:
        return [], source.error
    paths = [path for path in source.files if extension_of(path) in extensions and not BUNDLED.search(path)]
    files = []
    skipped = []
    room = MAX_BOT_BYTES
    try:
        with processor_limit(MAX_BOT_SECONDS):
            # The smallest first, so that it is generated tables that find no room.
            for path in sorted(paths, key=lambda path: (len(source.files[path]), path)):
                content = source.files[path]
                if len(content) > room:
                    skipped.append(path)
                elif text := text_of(content):
                    room -= len(content)
                    files.append(read(path, text))
    except TooSlow:
        return [], f"Reading its source took over {MAX_BOT_SECONDS} s."
    note = ""
    if skipped:
        others = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        note = f"Only {MAX_BOT_BYTES // 1024} kB of its source was compared, without {skipped[0]}{others}."
    elif not files:
        note = "Its upload holds no source."
    return [file for file in files if file], note


def _holders(bots: Mapping[str, list[Fingerprinted]], left_out: set[int]) -> dict[int, list[str]]:
    """For each fingerprint, the bots that have it."""
    holders = defaultdict(list)
    for key, files in bots.items():
        for value in {value for file in files for value in file.hashes[file.kept].tolist()} - left_out:
            holders[value].append(key)
    return holders


def _passages(left: list[Fingerprinted], right: list[Fingerprinted], left_out: set[int]) -> list[Passage]:
    places: dict[int, list[Place]] = defaultdict(list)
    for file in right:
        for at in file.kept.tolist():
            places[int(file.hashes[at])].append(Place(file, at))
    runs = []
    for file in left:
        done = 0
        for at in np.unique(file.kept).tolist():
            value = int(file.hashes[at])
            if at < done or value in left_out or value not in places:
                continue
            found = [_widened(Place(file, at), other, done, left_out) for other in places[value][:MAX_CANDIDATES]]
            length, ours, theirs = max(found, key=lambda run: run[0])
            runs.append((length + RUN - 1, ours, theirs))
            done = ours.at + length
    runs.sort(key=lambda run: run[0], reverse=True)
    return [
        Passage(tokens=tokens, left=_excerpt(ours, tokens), right=_excerpt(theirs, tokens))
        for tokens, ours, theirs in runs[:MAX_PASSAGES]
    ]


def _widened(ours: Place, theirs: Place, earliest: int, left_out: set[int]) -> tuple[int, Place, Place]:
    """How many hashes in a row agree around these two places, and where they begin."""

    def agrees(step: int) -> bool:
        here = ours.at + step
        there = theirs.at + step
        if not (earliest <= here < len(ours.file.hashes) and 0 <= there < len(theirs.file.hashes)):
            return False
        value = int(ours.file.hashes[here])
        return value == theirs.file.hashes[there] and value not in left_out

    first = 0
    while agrees(first - 1):
        first -= 1
    end = 1
    while agrees(end):
        end += 1
    return end - first, Place(ours.file, ours.at + first), Place(theirs.file, theirs.at + first)


def _excerpt(start: Place, tokens: int) -> Excerpt:
    file = start.file
    first = int(file.lines[start.at])
    last = int(file.lines[start.at + tokens - 1])
    lines = file.text.split("\n")[first - 1 : last][:MAX_LINES]
    return Excerpt(path=file.path, first_line=first, last_line=last, lines=[line[:MAX_LINE_LENGTH] for line in lines])
