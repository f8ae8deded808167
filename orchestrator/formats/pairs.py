"""The schedule of a strength test: games 2n and 2n + 1 share a fresh map and a seed, with the seats swapped."""

from collections.abc import Sequence
from statistics import fmean

from games.interface import Game, GameMap
from games.seeds import derive_seed


def setting(game: Game, seed: int, ordinal: int) -> tuple[GameMap, int]:
    """A game's map and seed. Deterministic bots would repeat themselves on a map, which is no new evidence."""
    pair_seed = derive_seed(seed, "pair", ordinal // 2, bits=40)
    if game.generate_map:
        return game.generate_map(pair_seed), pair_seed
    maps = game.maps() or [GameMap("default", "")]
    return maps[ordinal // 2 % len(maps)], pair_seed


def is_candidate(ordinal: int, position: int) -> bool:
    """With more than two seats, copies of the two bots take them in turn."""
    return (ordinal + position) % 2 == 0


def points(ordinal: int, ranks: Sequence[int]) -> float:
    """1, ½ or 0 for the candidate, by its copies' mean rank against the other bot's."""
    ours = fmean(rank for position, rank in enumerate(ranks) if is_candidate(ordinal, position))
    theirs = fmean(rank for position, rank in enumerate(ranks) if not is_candidate(ordinal, position))
    return 0.5 if ours == theirs else float(ours < theirs)
