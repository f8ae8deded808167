"""What is wrong with this host as a place to run bots, and the exact fix."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from games.errors import MissingEngine
from games.plurals import counted
from games.registry import games_to_announce
from workers.building.build_host import BuildHost, Toolchain
from workers.building.runtimes import install_command, pinned_runtimes
from workers.contract import MB, Limits
from workers.playing.games import engine_version
from workers.sandbox.bubblewrap import Confinement
from workers.sandbox.cores import core_count
from workers.service.heartbeat import disk_problem

APPARMOR = """\
sudo tee /etc/apparmor.d/ringside-bwrap <<'END'
abi <abi/4.0>,
profile ringside-bwrap "{bwrap}" flags=(unconfined) {{
  userns,
}}
END
sudo apparmor_parser -r /etc/apparmor.d/ringside-bwrap"""
APPARMOR_FOR_CONTAINER = """\
On the host, in Ringside's folder:
sudo install -m 644 docker/ringside-worker.apparmor /etc/apparmor.d/ringside-worker
sudo apparmor_parser -r /etc/apparmor.d/ringside-worker
echo RINGSIDE_APPARMOR_PROFILE=ringside-worker >> .env && docker compose up -d
Without Compose, start the container with --security-opt apparmor=ringside-worker as well as its other options."""
CONTAINER = """\
Start the container with these options. It need not be privileged.
Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
Podman: --security-opt unmask=ALL --security-opt label=disable"""
NEWER_BUBBLEWRAP = """\
micromamba create -p ~/bubblewrap -c conda-forge bubblewrap
export RINGSIDE_BWRAP=~/bubblewrap/bin/bwrap"""
SYSCTL = "echo '{} = {}' | sudo tee /etc/sysctl.d/60-ringside.conf && sudo sysctl --system"
ELSEWHERE = "Use Linux, WSL 2 or a virtual machine. To try your own bots here: ringside play --no-sandbox"


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["ok", "note", "problem"]
    """A note is something that Ringside works without."""
    detail: str
    fix: str = ""


def why_no_sandbox(error: str, bwrap: str, root: Path = Path("/")) -> Finding:
    """`error` is what NoSandbox said. The host's settings are read under `root`."""

    def setting(name: str) -> str:
        file = root / "proc/sys" / name.replace(".", "/")
        return file.read_text().strip() if os.access(file, os.R_OK) else ""

    def problem(cause: str, fix: str) -> Finding:
        return Finding("Sandbox", "problem", f"{cause} {error}".strip(), fix)

    contained = any(os.path.exists(root / mark) for mark in (".dockerenv", "run/.containerenv"))
    if "needs Linux" in error:
        return problem("", ELSEWHERE)
    if "setpriv" in error and "not installed" in error:
        return problem("", "sudo apt install util-linux")
    if "bubblewrap" in error and ("not installed" in error or "Could not fetch" in error):
        return problem("", "sudo apt install bubblewrap")
    if "Unknown option" in error or "setuid mode" in error:
        return problem("bubblewrap must be 0.7 or later, and not setuid.", NEWER_BUBBLEWRAP)
    if setting("kernel.unprivileged_userns_clone") == "0":
        return problem("Ordinary users may not make namespaces.", SYSCTL.format("kernel.unprivileged_userns_clone", 1))
    if setting("user.max_user_namespaces") == "0":
        return problem("User namespaces are turned off.", SYSCTL.format("user.max_user_namespaces", 15000))
    if setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        cause = "AppArmor blocks user namespaces, as on Ubuntu 24.04, until bubblewrap has a profile."
        if contained:
            return problem(f"On this container's host, {cause}", APPARMOR_FOR_CONTAINER)
        return problem(cause, APPARMOR.format(bwrap=os.path.realpath(bwrap)))
    if contained or "mount proc" in error:
        return problem("This container does not let bubblewrap make a sandbox.", CONTAINER)
    if "Function not implemented" in error:
        return problem("The kernel must be Linux 5.4 or later.", ELSEWHERE)
    return problem("", f"Find out what stops this from succeeding: {bwrap} --unshare-all --ro-bind / / true")


def examine(build_host: BuildHost) -> Iterator[Finding]:
    assert build_host.host.means, "a host with no sandbox is explained by why_no_sandbox"
    yield Finding("Sandbox", "ok", build_host.host.isolation)
    yield from _guards(build_host.host.means)
    yield from _room(build_host.cache.root)
    yield from _languages(build_host)
    yield from _runtimes(build_host)
    yield from _engines(build_host)


def _languages(build_host: BuildHost) -> Iterator[Finding]:
    for slug, found in build_host.survey().items():
        language = build_host.languages[slug]
        if isinstance(found, Toolchain):
            yield Finding(language.title, "ok", found.version)
        elif "is not installed" in found or (language.secondary and language.runtime):
            # Distributions' Kotlin and TypeScript are often too old to pass, and nobody has asked for them.
            yield Finding(language.title, "note", found, install_command(language))
        else:
            fix = f"Repair it, or write `enabled = false` under [{slug}] in the file that RINGSIDE_LANGUAGES names."
            yield Finding(language.title, "problem", found, fix)


def _runtimes(build_host: BuildHost) -> Iterator[Finding]:
    tested = build_host.survey_runtimes()
    for runtime in build_host.runtimes:
        pin = pinned_runtimes().get(runtime.name)
        install = f"ringside languages install {runtime.name}"
        if isinstance(problem := tested.get(runtime.id), str):
            fix = f"ringside languages remove {runtime.id} && {install}"
            yield Finding("Runtime", "problem", f"{runtime.id} is not used: {problem}", fix)
        elif pin and all(other.id != pin.id for other in build_host.runtimes):
            yield Finding("Runtime", "note", f"{runtime.id} has {runtime.summary}. This release pins another.", install)
        else:
            yield Finding("Runtime", "ok", f"{runtime.id} has {runtime.summary}")


def _engines(build_host: BuildHost) -> Iterator[Finding]:
    for game in games_to_announce():
        if game.runtime and all(runtime.id != game.runtime.id for runtime in build_host.runtimes):
            detail = f"Its runtime {game.runtime.id} is not installed, so a worker here is not offered its matches."
            yield Finding(game.title, "note", detail, f"ringside games install {game.slug}")
        if game.engine:
            try:
                yield Finding(game.title, "ok", engine_version(build_host, game.engine))
            except MissingEngine as missing:
                yield Finding(game.title, "note", str(missing))


def _guards(means: Confinement) -> Iterator[Finding]:
    if means.seccomp is None:
        detail = "libseccomp is missing, so bots have every system call, and can compute out of turn."
        yield Finding("System calls", "problem", detail, "sudo apt install libseccomp2")
    if not means.parents.memory:
        detail = "No cgroup is delegated here, so a watchdog limits memory. A bot can pass its limit for a moment."
        scope = f"systemd-run {'--user ' if os.geteuid() else ''}--scope -p Delegate=yes ringside up"
        fix = f"On a cgroup v2 host, give Ringside's service Delegate=yes, or start it in a scope: {scope}"
        if os.environ.get("RINGSIDE_CGROUPS") == "off":
            fix = "unset RINGSIDE_CGROUPS"
        yield Finding("Limits", "note", detail, fix)
    if not Path("/proc/self/schedstat").exists() and not (means.parents.unified and Path("/proc/pressure").exists()):
        detail = "This kernel does not count time spent waiting for a core, so a busy host can cause timeouts."
        yield Finding("Clocks", "problem", detail, "Use a kernel built with CONFIG_SCHED_INFO.")


def _room(cache: Path) -> Iterator[Finding]:
    cores = core_count()
    memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MB
    detail = f"{counted(cores, 'core')} and {memory_mb / 1024:.1f} GB of memory"
    if (slots := memory_mb // (2 * Limits().memory_mb)) < cores:
        fix = f"Use --slots {max(slots, 1)}, or lower memory_mb in the competition's limits."
        yield Finding("Slots", "note", f"{detail}: too little if every bot uses all that it may", fix)
    else:
        yield Finding("Slots", "ok", detail)
    if problem := disk_problem(cache):
        yield Finding("Disk", "problem", problem, f"Make room in {cache}, or set XDG_CACHE_HOME to another disk.")
    else:
        yield Finding("Disk", "ok", f"{shutil.disk_usage(cache).free / 2**30:.1f} GB free for {cache}")
