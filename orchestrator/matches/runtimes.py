"""The runtimes that builds need, and what takes the place of one that no worker has any more."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from games.interface import Game
from games.registry import games_to_announce
from games.runtimes import store
from orchestrator.catalogue import build_needs, game_at, game_ref
from orchestrator.infra.package_rules import package_rules
from orchestrator.models import Rebuild, RuntimeInstall, Version, Worker
from workers.contract import (
    GAME_RUNTIMES_FEATURE,
    PACKAGES_FEATURE,
    PYTHON_RUNTIME,
    GameRef,
    features_needed,
    runtime_name,
    runtime_needs,
)

from .claims import with_features
from .terms import PARAMETERS_FEATURE

RESTART = timedelta(minutes=2)
"""A worker that has been silent for less than this may only be restarting."""


def successors(runtimes: Iterable[str]) -> dict[str, str]:
    """For each of these that has gone from every worker, another runtime of the same name that one has instead.

    The system's tools are never a successor: they may be years older, and a bot could build and then crash.
    """
    recent = Worker.objects.filter(seen_at__gte=timezone.now() - RESTART, token__revoked_at=None)
    gone = set(runtimes)
    if gone:
        gone -= _announced(recent)
    if not gone:
        return {}
    on_offer = sorted(runtime for runtime in _announced(Worker.objects.available()) if not is_system(runtime))
    by_name = {runtime_name(runtime): runtime for runtime in on_offer}
    return {runtime: by_name[runtime_name(runtime)] for runtime in gone if runtime_name(runtime) in by_name}


def needs_to_build(work: Version | Rebuild) -> str:
    """A rebuild is for a worker with the runtimes of the first build, or with their successors."""
    if isinstance(work, Version):
        return _first_build_needs(work)
    version = work.version
    instead = successors(version.runtimes)
    runtimes = [instead.get(runtime, runtime) for runtime in version.runtimes]
    return with_features(_first_build_needs(version), runtime_needs(runtimes))


def game_to_build_for(version: Version) -> GameRef:
    return game_ref(version.bot.game, version.made_for.game_bundle if version.made_for else "")


def _first_build_needs(version: Version) -> str:
    game = game_to_build_for(version)
    features = {*features_needed(game), *version.build_features}
    if game.runtime and game_at(game).launcher:
        features |= runtime_needs([game.runtime])
    if package_rules().enabled:
        # Nobody knows whether it has a requirements.txt until a worker has opened it.
        features.add(PACKAGES_FEATURE)
    if any((version.program or {}).get("parameters", {}).values()):
        features.add(PARAMETERS_FEATURE)
    return with_features(build_needs(version.bot.game, version.language), features)


def runtimes_in(needs: Iterable[str]) -> set[str]:
    return {need.removeprefix("runtime:") for need in needs if need.startswith("runtime:")}


def is_system(runtime: str) -> bool:
    return runtime.endswith("-system")


def missing_runtime(needs: Iterable[str], pool: Iterable[Worker]) -> str:
    """Why work with these needs waits, and what to do, if it is for a runtime."""
    pool = list(pool)
    missing = sorted(runtimes_in(needs) - _announced(pool))
    if not missing:
        return ""
    for game in games_to_announce():
        for runtime in missing:
            if game.runtime and game.runtime.name == runtime_name(runtime):
                return f"No worker has the runtime of {game.title}, {runtime}. {_way_to_get(game, runtime, pool)}"
    name = runtime_name(missing[0])
    if name == PYTHON_RUNTIME:
        lack = f"A bot's packages were installed for a Python that no worker has ({missing[0]})."
        if not successors(missing[:1]):
            return f"{lack} It is built again once a worker with Python and this release of Ringside has joined."
    elif is_system(missing[0]):
        lack = f"A bot was built with the system's {name} tools, which no worker has."
    else:
        lack = f"A bot was built with the runtime {missing[0]}, which no worker has."
    if successors(missing[:1]):
        return f"{lack} It is built again with the one that workers have. If that fails, it needs a new upload."
    return f"{lack} Run `ringside languages install {name}` on a worker's machine."


def _way_to_get(game: Game, runtime: str, pool: list[Worker]) -> str:
    """Anyone who sees the match may read this, so a worker's own words are left to the Games page."""
    if any(runtime in worker.runtime_problems for worker in pool):
        return "Workers could not fetch it from the site. The Games page tells an administrator why."
    if not any(GAME_RUNTIMES_FEATURE in worker.abilities for worker in pool):
        return "The workers are too old for it. Upgrade Ringside on one of them."
    if store.pin_of(runtime) or RuntimeInstall.objects.filter(runtime=runtime, error="").exists():
        return "It is being installed."
    if game.runtime and game.runtime.id != runtime:
        return "This release pins another. Copy its folder to a worker, or move the stage on with an update ruling."
    return f"An administrator installs it on the Games page, or with `ringside games install {game.slug}`."


def _announced(workers: Iterable[Worker]) -> set[str]:
    return {runtime for worker in workers for runtime in runtimes_in(worker.abilities)}
