"""Whether each game can be played here, and whether the site installs packages. Causes are for administrators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from games.interface import Game
from games.registry import ability_for, games_to_announce
from games.runtimes import store
from orchestrator.access import Viewer
from orchestrator.catalogue import advice_for, game_named, known_game, match_needs, single_slugs
from orchestrator.errors import NotFound
from orchestrator.infra import health
from orchestrator.infra.package_rules import package_rules
from orchestrator.models import PackageSet, RuntimeInstall, Worker
from orchestrator.reads.operations import what_is_lacking
from workers.contract import GAME_RUNTIMES_FEATURE, runtime_needs

PACKAGES_ARE_OFF = "Its referee has a `requirements.txt`, and packages are off here, so its matches may fail."


class State(StrEnum):
    READY = "ready"
    NOT_INSTALLED = "not-installed"
    INSTALLING = "installing"
    FAILED = "failed"
    REACHING_WORKERS = "reaching-workers"
    """The site has its runtime, and workers are fetching it."""
    NO_WORKER = "no-worker"


@dataclass(frozen=True)
class Readiness:
    game: str
    """A game's slug, or a family's."""
    title: str
    state: State
    workers: int
    """How many of those that are connected can play it."""
    runtime: str | None = None
    runtime_summary: str = ""
    download_bytes: int = 0
    downloaded_bytes: int = 0
    may_install: bool = False
    problems: list[str] = field(default_factory=list)

    @property
    def is_busy(self) -> bool:
        return self.state in (State.INSTALLING, State.REACHING_WORKERS)


@dataclass(frozen=True)
class PackageOffer:
    enabled: bool
    allowed: list[str]
    max_mb: int
    seconds: int


def readiness(viewer: Viewer) -> list[Readiness]:
    """Of every game that is in no family, and of each family as a whole."""
    games = {game.slug: game for game in (*map(game_named, single_slugs()), *games_to_announce())}
    workers = list(Worker.objects.alive())
    rows = {row.runtime: row for row in RuntimeInstall.objects.defer("pin")}
    found = [_readiness(game, workers, rows) for game in games.values()]
    return found if viewer.is_admin else [replace(each, may_install=False, problems=[]) for each in found]


def readiness_of(viewer: Viewer, slug: str) -> Readiness:
    """A member of a family is as ready as its family."""
    for each in readiness(viewer):
        if each.game == slug.strip().lower().partition("/")[0]:
            return each
    raise NotFound


def awaits_install(slug: str) -> bool:
    """Neither the site nor any connected worker has the game's runtime."""
    game = known_game(slug)
    if not (game and game.runtime) or store.find(game.runtime):
        return False
    return not Worker.objects.alive().filter(abilities__has_key=f"runtime:{game.runtime.id}").exists()


def package_offer() -> PackageOffer:
    rules = package_rules()
    return PackageOffer(rules.enabled, list(rules.allowed), rules.max_mb, rules.seconds)


def referee_packages() -> dict[str, dict[str, str]]:
    """By game, the versions that its referee's requirements.txt last came to."""
    used = PackageSet.objects.exclude(games=[]).order_by("pk").values_list("games", "versions")
    return {game: dict(sorted(versions.items())) for games, versions in used for game in games}


def _lacks_packages(game: Game) -> bool:
    return bool(game.folder and (game.folder / "requirements.txt").is_file() and not package_rules().enabled)


def _readiness(game: Game, workers: Sequence[Worker], rows: Mapping[str, RuntimeInstall]) -> Readiness:
    pin = game.runtime
    needs = set(match_needs(game.slug, []).split(",")) if game.folder else {ability_for(game.slug)}
    needs |= runtime_needs([pin.id] if pin else [])
    able = sum(needs <= worker.abilities.keys() for worker in workers)
    written = ",".join(sorted(needs))
    lack = [] if able else [f"{what_is_lacking(written, workers)} {advice_for(written)}".strip()]
    if _lacks_packages(game):
        lack.append(PACKAGES_ARE_OFF)
    plain = Readiness(game.slug, game.title, State.READY if able else State.NO_WORKER, able, problems=lack)
    if pin is None:
        return plain
    row = rows.get(pin.id)
    found = replace(
        plain,
        runtime=pin.id,
        runtime_summary=pin.summary,
        download_bytes=sum(file.size for file in pin.files),
        downloaded_bytes=row.downloaded if row else 0,
    )
    if row and row.is_under_way:
        stalled = [] if health.coordinator_is_alive() else ["The coordinator installs it, and is not running."]
        return replace(found, state=State.INSTALLING, problems=stalled)
    if not store.find(pin):
        failure = [row.error] if row and row.error else []
        state = State.READY if able else State.FAILED if failure else State.NOT_INSTALLED
        return replace(found, state=state, may_install=True, problems=failure)
    lacking = [worker for worker in workers if f"runtime:{pin.id}" not in worker.abilities]
    stuck = {worker: worker.runtime_problems[pin.id] for worker in lacking if pin.id in worker.runtime_problems}
    problems = [f"{worker.name} could not fetch it, and keeps trying. {why}" for worker, why in stuck.items()]
    if not able and any(GAME_RUNTIMES_FEATURE in worker.abilities and worker not in stuck for worker in lacking):
        return replace(found, state=State.REACHING_WORKERS, problems=problems)
    return replace(found, problems=problems or lack)
