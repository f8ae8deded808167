"""The settings for installing a requirements.txt, which the site and the local commands share."""

from games.errors import InputError
from ringside.config import environment
from workers.contract import PackageRules

MAX_MB = 2000
"""They travel packed, in one request to the site."""


def package_rules(is_local: bool) -> PackageRules:
    """Unless the settings say otherwise, local play installs packages and never waits for the index."""
    usual = PackageRules()
    max_mb = environment.number("RINGSIDE_PACKAGES_MB", usual.max_mb, least=1)
    if max_mb > MAX_MB:
        raise InputError(f"RINGSIDE_PACKAGES_MB may be at most {MAX_MB}, not {max_mb}.")
    return PackageRules(
        enabled=environment.flag("RINGSIDE_PACKAGES", is_local),
        waits=environment.flag("RINGSIDE_PACKAGES_WAIT", not is_local),
        allowed=environment.words("RINGSIDE_PACKAGES_ALLOWED"),
        max_mb=max_mb,
        seconds=environment.number("RINGSIDE_PACKAGES_SECONDS", usual.seconds, least=1),
    )
