"""The games that this site can host, and what a match of each needs from a worker.

A game is installed (see games.registry), or is a folder that a competition file brought and that is kept as a bundle.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from games import bundles
from games.errors import InputError
from games.folder.loading import game_files, load_game
from games.interface import Game
from games.registry import BUILT_IN, ability_for, configured_games, installed_game, installed_games, is_packaged
from workers.contract import GameRef, digest_of, runtime_needs

from .errors import Invalid
from .infra import storage
from .models import GameBundle


def game_named(slug: str) -> Game:
    """Never takes the name for a path, since it may come from a web page."""
    slug = slug.strip().lower()
    if not _is_installed(slug) and (digest := _stored_digest(slug)):
        return _stored_game(digest)
    return installed_game(slug)


def all_games() -> list[Game]:
    stored = GameBundle.objects.order_by("slug").values_list("slug", flat=True).distinct()
    return [*installed_games(), *(game_named(slug) for slug in stored if not _is_installed(slug))]


def known_game(slug: str) -> Game | None:
    """Results can be imported for a game that is not installed."""
    try:
        return game_named(slug)
    except InputError:
        return None


def game_title(slug: str) -> str:
    game = known_game(slug)
    return game.title if game else slug.replace("-", " ").title()


def store_game(game: Game) -> None:
    """Make a game from a folder known to the site. It replaces any earlier one of its slug, from the next match on."""
    if game.folder is None:
        return
    content = bundles.pack(game_files(game.folder))
    if _is_installed(game.slug):
        if game_ref(game.slug).bundle != digest_of(content):
            raise Invalid(f"This site has another game called {game.slug}. Give yours a `slug` in its game.toml.")
    elif (digest := storage.save_blob(content)) != _stored_digest(game.slug):
        GameBundle.objects.create(slug=game.slug, digest=digest)


def game_ref(slug: str) -> GameRef:
    if is_packaged(slug):
        return GameRef(slug=slug)
    if (game := configured_games().get(slug)) and game.folder:
        return GameRef(slug=slug, bundle=_configured_digest(game.folder), extended=game.extended)
    digest = _stored_digest(slug)
    return GameRef(slug=slug, bundle=digest, extended=bool(digest and _stored_game(digest).extended))


def match_needs(game: str, languages: Iterable[str], runtimes: Iterable[str] = ()) -> str:
    known = known_game(game)
    own = f"language:{known.referee_language}" if known and known.folder else ability_for(game)
    return ",".join(sorted({own, *(f"language:{language}" for language in languages), *runtime_needs(runtimes)}))


def build_needs(game: str, language: str) -> str:
    """Only workers open archives, so an upload's language is unknown until one has looked."""
    if (known := known_game(game)) and not known.folder and (known.engine or game not in BUILT_IN):
        return match_needs(game, filter(None, [language]))
    return f"language:{language}" if language else ""


def advice_for(needs: str) -> str:
    """How to install the engine that this work needs, if it needs one."""
    games = (known_game(need.removeprefix("game:")) for need in needs.split(",") if need.startswith("game:"))
    return next((game.engine.advice for game in games if game and game.engine), "")


def _is_installed(slug: str) -> bool:
    return is_packaged(slug) or slug in configured_games()


def _stored_digest(slug: str) -> str | None:
    if not slug.isascii() or not slug.isprintable():
        return None
    return GameBundle.objects.filter(slug=slug).order_by("pk").values_list("digest", flat=True).last()


@lru_cache(maxsize=32)
def _stored_game(digest: str) -> Game:
    folder = Path(settings.DATA_DIR, "games", digest)
    if not folder.is_dir():
        bundles.unpack_to(folder, storage.load_blob(digest))
    return load_game(folder)


@lru_cache(maxsize=32)
def _configured_digest(folder: Path) -> str:
    return storage.save_blob(bundles.pack(game_files(folder)), replace=True)


def forget_configured_games() -> None:
    """Each is packed and stored again when it is next wanted."""
    _configured_digest.cache_clear()


def check_seats(game: Game, count: int) -> None:
    """Raises Invalid unless the game can be played by `count` bots."""
    try:
        game.check_seats(count)
    except InputError as error:
        raise Invalid(str(error)) from None
