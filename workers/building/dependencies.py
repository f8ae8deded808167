"""Telling an author of the dependencies that a manifest names and the upload lacks, and that were not installed."""

import re
from collections.abc import Callable, Mapping
from contextlib import closing

from games.plurals import listed
from workers.building.build_host import BuildHost, Toolchain
from workers.building.projects.project import Needs
from workers.contract import Limits
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import Spec

START_SECONDS = 3
DOES_NOT_START = "It does not start:"
MAX_LIBRARIES_SHOWN = 40


def explained(build_host: BuildHost, toolchain: Toolchain, needs: Needs) -> str:
    offer = ""
    if needs.at_start and not toolchain.language.uses_every_toolchain:
        libraries = listed(build_host.libraries(toolchain), most=MAX_LIBRARIES_SHOWN)
        offer = f" Besides the standard library, the site offers {libraries}."
    lack = "this site does not install packages"
    if "python2" in toolchain.language.tools:
        lack = "packages are not installed for Python 2"
    elif needs.requirements is not None:
        lack = "installing packages is turned off. A site's administrator turns it on, on the Games page"
    elif needs.manifest.endswith("pyproject.toml"):
        lack = "packages are not installed from that file"
    return f"{needs.manifest} asks for {needs.shown()}, and {lack}. {needs.advice}{offer}"


def note_on(build_host: BuildHost, toolchain: Toolchain, needs: Needs) -> str:
    """For a bot that was built all the same. One that looks for its packages as it runs may still miss them."""
    if needs.at_start:
        return explained(build_host, toolchain, needs)
    return (
        f"It was built without {needs.shown()}, which {needs.manifest} asks for. This site does not install packages."
    )


def failed_start(
    build_host: BuildHost,
    toolchain: Toolchain,
    needs: Needs,
    command: list[str],
    files: Mapping[str, bytes],
    limits: Limits,
    on_tick: Callable[[], None],
) -> str | None:
    """Starts the bot with no input. Returns the line that says what it lacks, if it ends for want of a package."""
    output = CappedLog(limits.log_kb * 1024)
    spec = Spec(
        command,
        toolchain.tool_mounts.environment,
        files=files,
        mounts=toolchain.tool_mounts.mounts,
        memory_mb=limits.build_memory_mb,
        processes=limits.processes,
        scratch_mb=limits.scratch_mb,
        merge_output=True,
    )
    with closing(build_host.host.start(spec)) as box:
        finished = run_to_end(box, START_SECONDS, output.add, on_tick)
    found = re.search(needs.sign, output.text)
    return found[0].strip()[:300] if found and finished.status and not finished.fault else None
