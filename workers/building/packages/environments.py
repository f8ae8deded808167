"""A program's own packages: getting them for its build, and mounting them for its matches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from games.errors import HostFailure, Outage
from games.plurals import listed
from games.runtimes import store
from games.runtimes.pins import Pin
from workers.building.build_host import BuildHost
from workers.building.packages.game_runtimes import runtime_for
from workers.building.packages.interpreters import interpreter_of
from workers.building.projects.project import Needs
from workers.building.toolchains import MissingToolchain, ToolMounts, combined
from workers.cache import Fetch
from workers.contract import Packages
from workers.logs import CappedLog
from workers.sandbox.spec import Mount

MOUNT_POINT = "/opt/packages"
MAX_REFUSALS_SHOWN = 30
MAX_VERSIONS_SHOWN = 40


@dataclass(frozen=True)
class Environment:
    packages: Packages | None = None
    notes: Sequence[str] = ()
    is_off: bool = False
    """Packages are not installed here, so nothing was tried."""
    outage: str = ""
    """Why the index could not be read, where builds do not wait for it."""


def environment_for(
    build_host: BuildHost,
    tools: ToolMounts,
    runtime: Pin | None,
    needs: Needs,
    log: CappedLog,
    on_tick: Callable[[], None],
) -> Environment:
    """Installs what a requirements.txt asks for. `tools` has the runtime. Raises HostFailure if the index is down."""
    source = build_host.packages
    if source is None or not (rules := source.rules()).enabled:
        return Environment(is_off=True)
    # Only a bot with requirements pays for importing a resolver and an HTTP client.
    from workers.building.packages.installing import Installation

    pin = runtime and (store.pin_of(runtime_for(build_host, runtime).id) or runtime)
    installation = Installation(build_host, source, rules, tools, pin.python_packages if pin else {}, log, on_tick)
    try:
        packages = installation.install(needs.requirements or "")
    except Outage as outage:
        if rules.waits:
            raise
        return Environment(notes=[f"Nothing in {needs.manifest} was installed. {outage}"], outage=str(outage))
    refused = sorted(installation.refused.items(), key=lambda pair: pair[0].number)
    notes = [line.refusal(needs.manifest, reason) for line, reason in refused[:MAX_REFUSALS_SHOWN]]
    if more := [str(line.number) for line, _ in refused[MAX_REFUSALS_SHOWN:]]:
        notes.append(f"{needs.manifest}: these lines were not installed either: {', '.join(more)}.")
    if packages:
        versions = [f"{name} {version}" for name, version in packages.versions.items()]
        notes.insert(0, f"Installed {listed(versions, most=MAX_VERSIONS_SHOWN)}, for {needs.manifest}.")
    return Environment(packages, notes)


def with_packages(build_host: BuildHost, tools: ToolMounts, packages: Packages | None, fetch: Fetch) -> ToolMounts:
    """They come first on PYTHONPATH, so add the game's runtime to `tools` before this. Raises HostFailure."""
    if packages is None:
        return tools
    try:
        python = interpreter_of(build_host, tools)
    except MissingToolchain as missing:
        raise HostFailure(f"This worker cannot use a program's packages, as {missing}.") from None
    if python.id != packages.python:
        raise HostFailure(f"A program's packages are for {packages.python}, and this match would use {python.id}.")
    folder = build_host.cache.tree(packages.digest, fetch)
    if build_host.host.means is None:
        return combined([tools, ToolMounts((), {"PYTHONPATH": str(folder)})])
    return combined([tools, ToolMounts((Mount(folder, MOUNT_POINT),), {"PYTHONPATH": MOUNT_POINT})])
