"""The games that this site can host, and what a match of each needs from a worker.

A game is installed (see games.registry), or is a folder that a competition file brought and that is kept as a bundle.
A folder may have several copies. A competition keeps the one that it was made with, and a stage the one that it pinned.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import entry_points, version
from pathlib import Path

from django.conf import settings

from games import bundles
from games.errors import InputError
from games.folder.loading import game_files, load_game
from games.interface import Game
from games.registry import (
    BUILT_IN,
    ENTRY_POINTS,
    ability_for,
    configured_games,
    installed_game,
    installed_games,
    is_packaged,
    single_games,
)
from workers.contract import GameRef, digest_of, features_needed, runtime_needs

from .errors import Invalid
from .infra import storage
from .models import Competition, GameBundle, Terms

COPY_ADDRESS = re.compile(r"(.+)--([0-9a-f]{64})")


def game_named(slug: str, copy: str = "") -> Game:
    """Never takes the name for a path, since it may come from a web page. `copy` is a `Competition.game_bundle`."""
    slug = slug.strip().lower()
    if digest := copy_in_force(slug, copy):
        return _stored_game(digest)
    return installed_game(slug)


def copy_in_force(slug: str, copy: str = "") -> str:
    """The digest of that copy, or else of the newest. Empty for an installed game, which has only one."""
    return "" if _is_installed(slug) else copy or _stored_digest(slug) or ""


def game_in(competition: Competition) -> Game:
    """As its next stage would pin it."""
    return game_named(competition.game, competition.game_bundle)


def game_at(ref: GameRef) -> Game:
    return _stored_game(ref.bundle) if ref.bundle else installed_game(ref.slug)


def game_address(slug: str, bundle: str = "") -> str:
    """A name for `known_game` and for pages' addresses: the slug, with the digest of a copy that is not the site's."""
    if not bundle or is_packaged(slug):
        return slug
    return slug if bundle == _bundle_of(slug) else f"{slug}--{bundle}"


def address_in(competition: Competition) -> str:
    copy = competition.game_bundle
    return game_address(competition.game, copy and copy_in_force(competition.game, copy))


def single_slugs() -> list[str]:
    """Of the games that are in no family."""
    return [*(game.slug for game in single_games()), *_stored_slugs()]


def all_games() -> list[Game]:
    return [*installed_games(), *map(game_named, _stored_slugs())]


def _stored_slugs() -> list[str]:
    stored = GameBundle.objects.order_by("slug").values_list("slug", flat=True).distinct()
    return [slug for slug in stored if not _is_installed(slug)]


def known_game(slug: str) -> Game | None:
    """By slug or by `game_address`. Results can be imported for a game that is not installed."""
    try:
        if not (named := COPY_ADDRESS.fullmatch(slug)):
            return game_named(slug)
        return _stored_game(named[2]) if _is_copy(named[1], named[2]) else None
    except (InputError, FileNotFoundError):
        return None


def game_title(slug: str) -> str:
    game = known_game(slug)
    return game.title if game else slug.replace("-", " ").title()


def store_game(game: Game, unless: str = "") -> str:
    """Make a game from a folder the site's newest copy, unless that is its digest. Returns the digest.

    Competitions that exist keep their own copies. An installed game is not stored, and has no digest here.
    """
    if game.folder is None:
        return ""
    content = bundles.pack(game_files(game.folder))
    if _is_installed(game.slug):
        if game_ref(game.slug).bundle != digest_of(content):
            raise Invalid(f"This site has another game called {game.slug}. Give yours a `slug` in its game.toml.")
        return ""
    digest = storage.save_blob(content)
    if digest not in (unless, _stored_digest(game.slug)):
        GameBundle.objects.create(slug=game.slug, digest=digest)
    return digest


def game_ref(slug: str, copy: str = "") -> GameRef:
    bundle = None if is_packaged(slug) else _bundle_of(slug, copy)
    game = _stored_game(bundle) if bundle else known_game(slug)
    if game is None:
        return GameRef(slug=slug)
    return GameRef(slug=slug, bundle=bundle, extended=game.extended, runtime=game.runtime.id if game.runtime else None)


@cache
def package_version(slug: str) -> str:
    """Of the Python package that a packaged game comes in."""
    points = entry_points(group=ENTRY_POINTS).select(name=slug.partition("/")[0])
    return next((point.dist.version for point in points if point.dist), None) or version("ringside")


def ref_needs(ref: GameRef) -> set[str]:
    """What a worker needs in order to play this very copy of a game, besides `game:SLUG` if it is packaged."""
    needs = features_needed(ref) | runtime_needs(filter(None, [ref.runtime]))
    if ref.bundle:
        needs.add(f"language:{_stored_game(ref.bundle).referee_language}")
    return needs


def match_needs(game: str, languages: Iterable[str], runtimes: Iterable[str] = ()) -> str:
    """For the game as the site has it now."""
    ref = game_ref(game)
    needs = ref_needs(ref) | {f"language:{language}" for language in languages} | runtime_needs(runtimes)
    return ",".join(sorted(needs if ref.bundle else {*needs, ability_for(game)}))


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


def _bundle_of(slug: str, copy: str = "") -> str | None:
    if (game := configured_games().get(slug)) and game.folder:
        return _configured_digest(game.folder)
    return copy or _stored_digest(slug)


def _is_copy(slug: str, digest: str) -> bool:
    """Any other digest could name somebody's upload."""
    if not slug.isprintable():
        return False
    stored = GameBundle.objects.filter(slug=slug, digest=digest)
    return stored.exists() or Terms.objects.filter(game__slug=slug, game__bundle=digest).exists()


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


def store_configured_games() -> None:
    """Afresh, in case their bundles have gone from the store."""
    forget_configured_games()
    for slug in configured_games():
        _bundle_of(slug)


def check_seats(game: Game, count: int) -> None:
    """Raises Invalid unless the game can be played by `count` bots."""
    try:
        game.check_seats(count)
    except InputError as error:
        raise Invalid(str(error)) from None
