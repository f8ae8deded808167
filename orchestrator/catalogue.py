"""The games that this site can host, and what a match of each needs from a worker."""

from collections.abc import Iterable

from games.interface import Game
from games.registry import find_game, installed_games
from workers.contract import GameRef


def game_named(slug: str) -> Game:
    return find_game(slug)


def all_games() -> list[Game]:
    return list(installed_games())


def game_ref(slug: str) -> GameRef:
    return GameRef(slug=slug)


def match_needs(game: str, languages: Iterable[str]) -> str:
    return ",".join(sorted({f"game:{game}", *(f"language:{language}" for language in languages)}))


def build_needs(game: str, language: str) -> str:
    """Only workers open archives, so an upload's language is unknown until one has looked."""
    return f"language:{language}" if language else ""
