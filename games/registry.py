"""Where games come from: Ringside itself, installed Python packages, and folders with a game.toml.

A package or an adapter may hold a family instead of one game. Its games are called FAMILY/NAME.
"""

import logging
import os
import re
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from games.errors import InputError
from games.interface import Family, Game, Member
from games.runtimes import store

BUILT_IN = {
    "planet-wars": "games.planet_wars.game",
    "robocode": "games.robocode.game",
    "chess": "games.chess.game",
    "microrts": "games.microrts.game",
    "scrimmage": "games.scrimmage.game",
}
BUILT_IN_FAMILIES = {"kaggle": "games.kaggle.family", "openspiel": "games.openspiel.family"}
"""Slug -> the module that holds its FAMILY."""
EXAMPLE = "planet-wars"
"""The game in the command line's examples."""
MEMBER_NAME = re.compile(r"[a-z0-9_-]+")
MAX_SLUG = 60
NAMES_SHOWN = 12
ENTRY_POINTS = "ringside.games"
logger = logging.getLogger(__name__)


def find_game(name: str, base: Path = Path()) -> Game:
    """By slug, or by the path of a folder or its game.toml. A name from a web page must go to `installed_game`."""
    slug = name.strip().lower()
    path = base / os.path.expanduser(name.strip().replace("\\", "/"))
    if slug and slug not in BUILT_IN and os.path.exists(path):
        from games.folder.loading import load_game, manifest_in

        folder = path.parent if path.name.lower() == "game.toml" else path
        if manifest_in(folder) or not (slug in _slugs() or _is_in_family(slug)):
            return load_game(folder)
    try:
        return installed_game(slug)
    except InputError as error:
        if _likely_meant(slug) or slug.partition("/")[0] in BUILT_IN_FAMILIES:
            raise
        raise InputError(f"{error} A game of your own is a folder with a game.toml.") from None


def installed_game(name: str) -> Game:
    """Each is imported only when it is asked for."""
    slug = name.strip().lower()
    if slug in BUILT_IN:
        return import_module(BUILT_IN[slug]).GAME
    family_slug, _, member = slug.partition("/")
    if family := installed_family(family_slug):
        built = _member(family, member)
        return _member(family, member, has_runtime=True) if built.runtime and store.find(built.runtime) else built
    if slug in _plug_ins() and isinstance(game := _loaded(_plug_ins()[slug]), Game):
        return game
    if slug in configured_games():
        return configured_games()[slug]
    if meant := _likely_meant(slug):
        raise InputError(f"There is no game called {name!r}. Did you mean {' or '.join(meant)}?")
    raise InputError(f"There is no game called {name!r}. The games are: {', '.join(_slugs())}.")


def _likely_meant(slug: str) -> list[str]:
    """Games of that name but for their family and their punctuation."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.rpartition("/")[2])

    return [each for each in nameable_slugs() if plain(each) == plain(slug)]


def installed_games() -> list[Game]:
    """Those that lists show, which of a family are its featured members."""
    featured = [
        f"{family.slug}/{member.name}"
        for family in installed_families()
        for member in members_of(family).values()
        if member.featured
    ]
    return _working([*_single_slugs(), *featured])


def single_games() -> list[Game]:
    """Those that are in no family."""
    return _working(_single_slugs())


def games_to_announce() -> list[Game]:
    """What a worker tries and names in its hello. A family is one ability: its first member, under its own slug."""
    games = single_games()
    for family in installed_families():
        first = _working([f"{family.slug}/{name}" for name in list(members_of(family))[:1]])
        games += [replace(game, slug=family.slug, title=family.title) for game in first]
    return games


def game_to_install(name: str) -> Game:
    """As `installed_game`, but a family's slug stands for its games, which share one runtime."""
    slug = name.strip().lower()
    if (family := installed_family(slug)) and (first := next(iter(members_of(family)), None)):
        return replace(_member(family, first), slug=slug, title=family.title)
    return installed_game(name)


def ability_for(slug: str) -> str:
    """What a worker announces if it can play this installed game."""
    return f"game:{slug.partition('/')[0]}"


def nameable_slugs() -> list[str]:
    """Of every game, without building any member of a family."""
    members = [f"{family.slug}/{name}" for family in installed_families() for name in members_of(family)]
    return [*_single_slugs(), *members]


def installed_family(slug: str) -> Family | None:
    """Imports only this one. Raises InputError if it is broken."""
    if slug in BUILT_IN_FAMILIES:
        return import_module(BUILT_IN_FAMILIES[slug]).FAMILY
    if slug not in BUILT_IN and slug in _plug_ins() and isinstance(family := _loaded(_plug_ins()[slug]), Family):
        return family
    return None


def installed_families() -> list[Family]:
    families = []
    for slug in dict.fromkeys([*BUILT_IN_FAMILIES, *_plug_ins()]):
        try:
            if (family := installed_family(slug)) and members_of(family):
                families.append(family)
        except InputError as error:
            logger.warning("%s", error)
    return families


@cache
def members_of(family: Family) -> dict[str, Member]:
    """By name, with the featured ones first. Raises InputError."""
    try:
        members = sorted(family.members(), key=lambda member: not member.featured)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The family {family.slug} cannot list its games: {error!r}.") from error
    for member in members:
        if not MEMBER_NAME.fullmatch(member.name) or len(f"{family.slug}/{member.name}") > MAX_SLUG:
            raise InputError(
                f"The family {family.slug} has a game called {member.name!r}. A name has only lower-case letters, "
                f"digits, _ and -, and makes a slug of at most {MAX_SLUG} characters."
            )
    return {member.name: member for member in members}


@cache
def _member(family: Family, name: str, has_runtime: bool = False) -> Game:
    """It is built again once its runtime is installed, since it may read its rules from there."""
    names = list(members_of(family))
    slug = f"{family.slug}/{name}"
    if name not in names and family.why_not and (reason := family.why_not(name)):
        raise InputError(f"{slug} cannot be played here. {reason}")
    if name not in names:
        problem = f"There is no game called {slug!r}." if name else f"{family.slug} is a family of games."
        like = get_close_matches(name, names) or names[:NAMES_SHOWN]
        examples = ", ".join(f"{family.slug}/{each}" for each in like)
        raise InputError(f"{problem} Name one such as {examples}. `ringside games` lists them all.")
    try:
        game = family.game(name)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The game {slug} cannot be built: {error!r}.") from error
    if not isinstance(game, Game) or game.slug != slug:
        raise InputError(f"For {name}, the family {family.slug} must give a games.interface.Game with the slug {slug}.")
    return game


def _is_in_family(slug: str) -> bool:
    family_slug, slash, name = slug.partition("/")
    return bool(slash and (family := installed_family(family_slug)) and name in members_of(family))


def _single_slugs() -> list[str]:
    """Of the games that are in no family, and of any package that is too broken to tell."""
    families = {family.slug for family in installed_families()}
    return [slug for slug in _slugs() if slug not in families]


def _working(slugs: list[str]) -> list[Game]:
    """One broken package does not take the others with it."""
    games = []
    for slug in slugs:
        try:
            games.append(installed_game(slug))
        except InputError as error:
            logger.warning("%s", error)
    return games


def is_packaged(slug: str) -> bool:
    """Imports nothing, so it holds for any name under the slug of a family."""
    top = slug.partition("/")[0]
    return slug in BUILT_IN or top in BUILT_IN_FAMILIES or top in _plug_ins()


def is_a_games_variable(name: str) -> bool:
    """A built-in game keeps its own settings in RINGSIDE_SLUG and RINGSIDE_SLUG_…, and its workers need them too."""
    prefixes = (f"RINGSIDE_{slug.upper().replace('-', '_')}_" for slug in (*BUILT_IN, *BUILT_IN_FAMILIES))
    return f"{name}_".startswith(tuple(prefixes))


def configured_games() -> dict[str, Game]:
    """The folders that RINGSIDE_GAMES names, by slug."""
    return _configured(os.environ.get("RINGSIDE_GAMES", ""))


def _slugs() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *BUILT_IN_FAMILIES, *_plug_ins(), *configured_games()]))


@cache
def _configured(setting: str) -> dict[str, Game]:
    games: dict[str, Game] = {}
    for written in filter(None, map(str.strip, setting.replace(",", os.pathsep).split(os.pathsep))):
        from games.folder.loading import load_game

        try:
            game = load_game(Path(written).expanduser())
        except InputError as error:
            raise InputError(f"RINGSIDE_GAMES: {error}") from None
        if is_packaged(game.slug) or games.setdefault(game.slug, game).folder != game.folder:
            raise InputError(f"RINGSIDE_GAMES: two games are called {game.slug}. Give {written} another `slug`.")
    return games


@cache
def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _loaded(point: EntryPoint) -> Game | Family:
    try:
        game = point.load()
    except Exception as error:
        raise InputError(f"The game {point.name} ({point.value}) cannot be imported: {error!r}.") from error
    if not isinstance(game, Game | Family) or game.slug != point.name:
        raise InputError(
            f"The entry point {point.value} must be a games.interface.Game with the slug {point.name}, or a Family."
        )
    return game
