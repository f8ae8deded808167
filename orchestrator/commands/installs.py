"""Installing games and packages. Both make the site download from outside, so only its administrators may."""

from collections.abc import Iterable

from packaging.utils import InvalidName, canonicalize_name

from games.errors import InputError
from games.registry import game_to_install
from orchestrator import audit
from orchestrator.access import Viewer
from orchestrator.catalogue import known_game
from orchestrator.errors import Forbidden, Invalid
from orchestrator.models import PackageChoice
from orchestrator.packages import runtimes

MAX_ALLOWED = 2000
MAX_NAME_LENGTH = 200


def install_game(actor: Viewer, slug: str) -> bool:
    """A game's runtime, or a family's. It is fetched in the background. False if the game needs none."""
    _require_admin(actor)
    try:
        game = known_game(slug) or game_to_install(slug)
    except InputError as error:
        raise Invalid(str(error)) from None
    if game.runtime:
        runtimes.ask_for(game.runtime)
        audit.record(actor, None, f"Asked for {slug} to be installed.")
    return game.runtime is not None


def choose_packages(actor: Viewer, enabled: bool, allowed: Iterable[str] = ()) -> None:
    """For uploads from now on. Bots that have been built keep the packages that they have."""
    _require_admin(actor)
    names = sorted(set(map(_package_name, allowed)))
    if len(names) > MAX_ALLOWED:
        raise Invalid(f"The allow-list may have at most {MAX_ALLOWED:,} packages.")
    PackageChoice.objects.update_or_create(pk=1, defaults={"enabled": enabled, "allowed": names})
    only = f", allowing only {', '.join(names)}" if names else ""
    audit.record(actor, None, f"Turned packages on{only}." if enabled else "Turned packages off.")


def _package_name(written: str) -> str:
    try:
        if len(written) <= MAX_NAME_LENGTH:
            return canonicalize_name(written.strip(), validate=True)
    except InvalidName:
        pass
    raise Invalid(f"“{written[:60]}” is not a package’s name. List names alone, such as numpy, without versions.")


def _require_admin(actor: Viewer) -> None:
    if not actor.is_admin:
        raise Forbidden("Only an administrator of the site can install games and packages.")
