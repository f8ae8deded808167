"""The games that are installed. Each is imported only when it is asked for."""

from importlib import import_module

from games.interface import Game, InputError

BUILT_IN = {"planet-wars": "games.planet_wars.game"}


def find_game(slug: str) -> Game:
    module = BUILT_IN.get(slug.strip().lower())
    if module is None:
        raise InputError(f"There is no game called {slug!r}. The games are: {', '.join(BUILT_IN)}.")
    return import_module(module).GAME


def installed_games() -> list[Game]:
    return [find_game(slug) for slug in BUILT_IN]
