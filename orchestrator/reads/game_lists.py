"""Every game that can be named, as a line in a list. No member of a family is built for this."""

import unicodedata
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from games.registry import installed_families, installed_family, members_of
from orchestrator.catalogue import known_game, single_slugs
from orchestrator.errors import NotFound
from orchestrator.reads.installs import awaits_install

NO_FAMILY = "Ringside"


@dataclass(frozen=True)
class GameLine:
    slug: str
    title: str
    summary: str
    has_picture: bool
    is_installed: bool
    family: str = ""
    """Its slug."""
    group: str = NO_FAMILY
    featured: bool = True
    kind: str = ""
    """Its group, without the family's name."""

    @property
    def words(self) -> str:
        """What a search looks in."""
        return _plain(f"{self.title} {self.slug} {self.group} {self.summary}")


@dataclass(frozen=True)
class Shelf:
    lines: list[GameLine]
    total: int
    pictured: set[str]
    """The slug of every game that has a picture."""


def shelf(most: int) -> Shelf:
    """A taste of what there is: the games that stand alone, then each family's featured ones by turns."""
    lines = game_lines()
    families: dict[str, list[GameLine]] = {}
    for line in lines:
        if line.featured:
            families.setdefault(line.family, []).append(line)
    singles = families.pop("", [])
    members = filter(None, chain.from_iterable(zip_longest(*families.values())))
    return Shelf([*singles, *members][:most], len(lines), {line.slug for line in lines if line.has_picture})


def game_lines(search: str = "") -> list[GameLine]:
    """Those that have every word of `search`. Each family's are in its groups, with the featured ones first in each."""
    lines = [
        GameLine(game.slug, game.title, game.summary, game.picture is not None, not awaits_install(game.slug))
        for game in filter(None, map(known_game, single_slugs()))
    ]
    for family in installed_families():
        members = list(members_of(family).values())
        is_installed = not awaits_install(f"{family.slug}/{members[0].name}")
        groups = list(dict.fromkeys(member.group for member in members))
        for member in sorted(members, key=lambda member: groups.index(member.group)):
            lines.append(
                GameLine(
                    slug=f"{family.slug}/{member.name}",
                    title=member.title,
                    summary=member.summary,
                    has_picture=member.picture is not None,
                    is_installed=is_installed,
                    family=family.slug,
                    group=f"{family.title}: {member.group}" if member.group else family.title,
                    featured=member.featured,
                    kind=member.group,
                )
            )
    wanted = _plain(search).split()
    return [line for line in lines if all(word in line.words for word in wanted)]


def picture(slug: str) -> bytes:
    """An SVG."""
    if not (path := _picture_file(slug)):
        raise NotFound
    return path.read_bytes()


def has_picture(slug: str) -> bool:
    return _picture_file(slug) is not None


def _picture_file(slug: str) -> Path | None:
    family_slug, _, name = slug.partition("/")
    if name and (family := installed_family(family_slug)):
        member = members_of(family).get(name)
        return member.picture if member else None
    game = known_game(slug)
    return game.picture if game else None


def _plain(text: str) -> str:
    """As static/js/game-search.js has it."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(letter))
    return "".join(letter if letter.isalnum() else " " for letter in letters)
