"""What an author starts from: each game's rules, starter kits and house bots. All of it is public."""

from dataclasses import dataclass

from games.bundles import files_in
from games.interface import Game
from orchestrator.bots import languages
from orchestrator.catalogue import all_games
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
    return _kit(_game(slug))


def starter(game: str, language: str) -> Download:
    folders = _game(game).starters.get(language)
    if folders is None:
        raise NotFound
    return zipped(f"{game}-{language}", files_in(folders))


def house_source(game: str, name: str) -> Download:
    bot = _game(game).house_bots.get(name)
    if bot is None:
        raise NotFound
    return zipped(f"{game}-{name}", files_in(bot.folders))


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
    for game in all_games():
        if game.slug == slug:
            return game
    raise NotFound


def _kit(game: Game) -> GameKit:
    return GameKit(
        slug=game.slug,
        title=game.title,
        summary=game.summary,
        rules=game.rules,
        starters=list(game.starters),
        house_bots={name: bot.summary for name, bot in game.house_bots.items()},
        maps=[game_map.name for game_map in game.maps()],
        generates_maps=game.generate_map is not None,
        any_language=game.engine is None,
    )
