"""The schedule of a strength test: games 2n and 2n + 1 share a fresh map and a seed, with the seats swapped."""

import gzip
import hashlib
from collections.abc import Sequence
from statistics import fmean

import orjson

from games.errors import InputError
from games.interface import STAND_IN_MAP, Game, GameMap
from games.matches.replays import read_replay
from games.matches.sides import Layout, layout_of
from games.seeds import derive_seed

PAIRS_COMPARED = 4
"""If so many pairs at the start of a test are the same, move for move, the rest will be."""
MIXED_SIDES = (
    "The referee made the two bots partners, and each must fill a whole side. "
    "The game should declare its `sides`, such as `sides = [0, 1, 0, 1]`, and keep to them."
)


def setting(game: Game, seed: int, ordinal: int) -> tuple[GameMap, int]:
    """A game's map and seed. Deterministic bots would repeat themselves on a map, which is no new evidence."""
    pair_seed = derive_seed(seed, "pair", ordinal // 2, bits=40)
    if game.generate_map:
        return game.generate_map(pair_seed), pair_seed
    maps = game.maps() or [STAND_IN_MAP]
    return maps[ordinal // 2 % len(maps)], pair_seed


def is_candidate(ordinal: int, side: int) -> bool:
    """The two bots take the sides in turn. Outside a game of teams, each seat is a side."""
    return (ordinal + side) % 2 == 0


def lineup(ordinal: int, layout: Layout) -> list[bool]:
    """Whether each seat is the candidate's."""
    return [is_candidate(ordinal, side) for side in layout]


def mixes_sides(candidates: Sequence[bool], sides: Sequence[int | None]) -> bool:
    """The two bots turned out to be partners, so the result says nothing about which is stronger."""
    layout = layout_of(sides)
    return len(set(zip(layout, candidates, strict=True))) > len(set(layout))


def points(ordinal: int, ranks: Sequence[int], candidates: Sequence[bool] = ()) -> float:
    """1, ½ or 0 for the candidate, by its copies' mean rank against the other bot's."""
    seats = list(zip(ranks, candidates or lineup(ordinal, tuple(range(len(ranks)))), strict=True))
    ours = fmean(rank for rank, is_ours in seats if is_ours)
    theirs = fmean(rank for rank, is_ours in seats if not is_ours)
    return 0.5 if ours == theirs else float(ours < theirs)


def digest_of_moves(game: Game, map_text: str, scores: Sequence[float | None], replay: bytes, record: bytes) -> str:
    """The same only if the game was. `replay` and `record` are gzipped, and `record` is empty if there is none."""
    course = orjson.dumps([map_text, list(scores), read_replay(replay)["frames"]])
    if game.record and game.record.moves and record:
        course += game.record.moves(gzip.decompress(record))
    return hashlib.sha256(course).hexdigest()


def check_has_opponents(game: Game) -> None:
    """Raises InputError."""
    if game.fewest_seats == 1:
        raise InputError(f"{game.title} is played alone, so two bots cannot meet. Play each, and compare the scores.")
