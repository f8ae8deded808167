"""A viewer that is a whole page, made ready for its sandboxed iframe."""

from games.errors import InputError, MissingEngine
from games.interface import Game
from games.text import decode_text

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data: blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; media-src data: blob:; form-action 'none'; base-uri 'none'"
)
_OPENING = f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'


def page_of(game: Game) -> bytes:
    """With the policy ahead of all else, so that it holds where no server sends headers. Raises MissingEngine."""
    assert game.page_viewer
    try:
        text = _decoded(game.page_viewer.page(), f"The viewer of {game.title}")
    except OSError as error:
        raise MissingEngine(f"The viewer of {game.title} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise MissingEngine(str(error)) from None
    return (_OPENING + text).encode()


def _decoded(content: bytes, name: str) -> str:
    """A page is often a megabyte, and guessing its encoding would slow every match's page."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return decode_text(content, name)
