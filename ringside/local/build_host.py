"""The sandbox for commands that run bots on this machine."""

import os
import sys

from ringside.config.packages import package_rules
from ringside.stack import programs
from workers.building.build_host import BuildHost
from workers.local import open_build_host
from workers.sandbox.host import NoSandbox


def bubblewrap() -> str | None:
    """Fetches it if it is missing."""
    if sys.platform != "linux":
        return None
    return os.environ.get("RINGSIDE_BWRAP") or str(programs.find("bwrap"))


def local_build_host(sandbox: bool = True) -> BuildHost:
    """Raises HostFailure. Pass `sandbox=False` only when the user has asked for that."""
    try:
        return open_build_host(bubblewrap() if sandbox else None, sandbox, package_rules(is_local=True))
    except NoSandbox as error:
        raise NoSandbox(
            f"{error}\nRingside runs no bot without a sandbox. `ringside doctor` gives the fix. "
            "To try bots of your own without one, use `ringside play --no-sandbox`."
        ) from None
