"""What an author starts from: each game's rules, starter kits and house bots. All of it is public."""

from collections.abc import Sequence
from dataclasses import dataclass

from games.bundles import files_in
from games.interface import Game, Option
from games.matches.names import handle_for
from games.matches.seat_counts import counts_in_words
from games.registry import installed_families, members_of
from orchestrator.access import Viewer, access_to
from orchestrator.bots import languages
from orchestrator.catalogue import address_in, all_games, known_game
from orchestrator.errors import NotFound
from orchestrator.models import Worker
from orchestrator.reads.downloads import Download, zipped


@dataclass(frozen=True)
class GameKit:
    slug: str
    title: str
    summary: str
    rules: str
    """Markdown."""
    starters: list[str]
    """Languages."""
    house_bots: dict[str, str]
    """Name -> how it plays."""
    maps: list[str]
    generates_maps: bool
    any_language: bool
    """False if its engine loads the bots itself."""
    seat_counts: Sequence[int] = ()
    scoring: str = ""
    """That of its usual number of seats."""
    address: str = ""
    """Its slug, with a digest if this is a copy that a competition keeps and the site has since replaced."""
    options: Sequence[Option] = ()
    seat_names: Sequence[str] = ()
    splits_maps: bool = False
    """One map file may hold many maps."""
    has_maps: bool = True
    """False if all it has is one empty map, so that there is nothing to choose."""
    playable: bool = False
    """A person can take a seat."""

    @property
    def players(self) -> str:
        return counts_in_words(self.seat_counts)


@dataclass(frozen=True)
class MemberLine:
    slug: str
    title: str
    summary: str
    featured: bool


@dataclass(frozen=True)
class FamilyKit:
    slug: str
    title: str
    summary: str
    games: list[MemberLine]
    """The featured ones first."""


@dataclass(frozen=True)
class LanguageOffer:
    slug: str
    title: str
    """Empty if no worker has said."""
    version: str
    """Several, if workers differ."""
    libraries: list[str]
    """Those that every worker with the language has listed."""


def game_kits() -> list[GameKit]:
    return [_kit(game) for game in all_games()]


def game_kit(slug: str) -> GameKit:
    """`slug` may be the address of a copy."""
    return _kit(_game(slug), slug)


def kit_if_installed(slug: str) -> GameKit | None:
    game = known_game(slug)
    return _kit(game, slug) if game else None


def kit_of(viewer: Viewer, competition: str) -> GameKit | None:
    """Of the competition's own copy of its game."""
    return kit_if_installed(address_in(access_to(viewer, competition).competition))


def family_kits() -> list[FamilyKit]:
    """No game is built for this."""
    kits = []
    for family in installed_families():
        members = members_of(family).values()
        lines = [MemberLine(f"{family.slug}/{one.name}", one.title, one.summary, one.featured) for one in members]
        kits.append(FamilyKit(family.slug, family.title, family.summary, lines))
    return kits


def starter(game: str, language: str) -> Download:
    found = _game(game)
    folders = found.starters.get(language)
    if folders is None:
        raise NotFound
    return zipped(f"{handle_for(found.slug)}-{language}", files_in(folders))


def house_source(game: str, name: str) -> Download:
    found = _game(game)
    bot = found.house_bots.get(name)
    if bot is None:
        raise NotFound
    return zipped(f"{handle_for(found.slug)}-{name}", bot.all_files())


def languages_on_offer() -> dict[str, str]:
    """Language -> its toolchain's version, for all that some connected worker can run."""
    return {
        ability.removeprefix("language:"): version
        for abilities in Worker.objects.alive().values_list("abilities", flat=True)
        for ability, version in sorted(abilities.items())
        if ability.startswith("language:")
    }


def language_offers() -> list[LanguageOffer]:
    workers = list(Worker.objects.alive())
    offers = []
    for slug in languages.slugs_on(workers):
        able = [worker for worker in workers if f"language:{slug}" in worker.abilities]
        versions = sorted({worker.abilities[f"language:{slug}"] for worker in able})
        notes = [note for worker in able if (note := languages.note_on(slug, [worker]))]
        listed = notes[0].libraries if notes else []
        shared = [library for library in listed if all(library in note.libraries for note in notes)]
        offers.append(LanguageOffer(slug, notes[0].title if notes else "", " or ".join(versions), shared))
    return sorted(offers, key=lambda offer: (offer.title or offer.slug).lower())


def _game(slug: str) -> Game:
    game = known_game(slug)
    if game is None or not (slug == game.slug or slug.startswith(f"{game.slug}--")):
        raise NotFound
    return game


def _kit(game: Game, address: str = "") -> GameKit:
    return GameKit(
        slug=game.slug,
        title=game.title,
        summary=game.summary,
        rules=game.rules,
        starters=list(game.starters),
        house_bots={name: bot.summary for name, bot in game.house_bots.items()},
        maps=[game_map.name for game_map in game.maps()],
        generates_maps=game.generate_map is not None,
        any_language=game.any_language and not game.engine,
        seat_counts=list(game.allowed_seats),
        scoring=game.scoring_for(game.usual_seats),
        address=address or game.slug,
        options=game.options,
        seat_names=list(game.seat_names),
        splits_maps=game.split_maps is not None,
        has_maps=game.generate_map is not None or [each.text for each in game.maps()] != [""],
        playable=game.playable,
    )
