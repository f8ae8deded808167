"""Finding the engine: the folder that RINGSIDE_ROBOCODE names, or else Debian's package."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from games.interface import MissingEngine

ADVICE = (
    "Install it with `sudo apt install robocode default-jdk-headless`, "
    "or set RINGSIDE_ROBOCODE to a folder that holds Robocode's libs/robocode.jar. "
    "If the system's Java is newer than 19, run `ringside languages install java` too."
)
WORKING_JAVAS = range(12, 20)
"""From Java 20 the engine cannot stop a robot's thread, and from 24 there is no security manager."""
DEBIAN_LIBRARIES = Path("/usr/share/java")
DEBIAN_ROBOTS = Path("/usr/share/games/robocode/robots")


@dataclass(frozen=True)
class Installation:
    version: str
    robots: Path
    """Where its sample robots are, on the host."""
    jar: str
    """robocode.jar as a sandbox sees it. It finds the rest of the engine beside itself."""
    mounts: Mapping[str, Path]


def find_installation() -> Installation:
    """Raises MissingEngine."""
    if not (named := os.environ.get("RINGSIDE_ROBOCODE", "").strip()):
        if not (DEBIAN_LIBRARIES / "robocode.jar").is_file():
            raise MissingEngine(f"Robocode is not installed. {ADVICE}")
        return Installation(_version(DEBIAN_LIBRARIES), DEBIAN_ROBOTS, f"{DEBIAN_LIBRARIES}/robocode.jar", {})
    home = Path(named).expanduser().resolve()
    if not (home / "libs/robocode.jar").is_file():
        raise MissingEngine(f"RINGSIDE_ROBOCODE names {home}, but Robocode is not there. {ADVICE}")
    return Installation(_version(home / "libs"), home / "robots", "engine/robocode.jar", {"engine": home / "libs"})


def check_java(version: str) -> None:
    """`version` is the first line of `java -version`. Raises MissingEngine."""
    found = re.search(r'version "(?:1\.)?(\d+)', version)
    if found and int(found[1]) not in WORKING_JAVAS:
        raise MissingEngine(
            f"Robocode needs Java {WORKING_JAVAS[0]} to {WORKING_JAVAS[-1]}, and this machine's is Java {found[1]}. "
            "Run `ringside languages install java` for Java 17, and restart any worker."
        )


def _version(libraries: Path) -> str:
    names = " ".join(path.name for path in libraries.glob("robocode.core*.jar"))
    return f"Robocode {found[1]}" if (found := re.search(r"core-([\d.]+\d)", names)) else "Robocode"
