"""The part of an address that names a game: `<game:…>`."""

from contextlib import suppress

from django.urls import register_converter

from games.errors import InputError
from games.registry import installed_family


class GameConverter:
    regex = "[-a-zA-Z0-9_]+(?:/[-a-zA-Z0-9_]+)?"

    def to_python(self, value: str) -> str:
        """Only the slug of a family takes in the next part, so `games/GAME/install/` is left to another route."""
        family, slash, _ = value.partition("/")
        with suppress(InputError):
            if not slash or installed_family(family):
                return value
        raise ValueError(value)

    def to_url(self, value: str) -> str:
        return value


register_converter(GameConverter, "game")
