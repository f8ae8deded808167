"""What this machine lets us do, found by trying it."""

import logging
import os
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from games.errors import HostFailure
from workers.sandbox import cgroups, delegation
from workers.sandbox.bubblewrap import NOBODY, BubblewrapBox, Confinement
from workers.sandbox.plain import UnsandboxedBox
from workers.sandbox.seccomp import compiled_filter
from workers.sandbox.spec import SYSTEM_PATH, Box, Spec

logger = logging.getLogger(__name__)
SECOND_LOOK_SECONDS = 60


class NoSandbox(HostFailure):
    """This machine cannot make a sandbox at all."""


@dataclass
class Host:
    means: Confinement | None
    """None runs programs with no sandbox. Only an author's explicit flag may ask for that."""
    second_look_at: float = float("inf")

    def start(self, spec: Spec) -> Box:
        """Raises HostFailure."""
        if self.means is None:
            return UnsandboxedBox(spec)
        if time.monotonic() >= self.second_look_at:
            self._probe_again(self.means)
        try:
            return BubblewrapBox(self.means, spec)
        except HostFailure:
            self._probe_again(self.means)
            return BubblewrapBox(self.means, spec)

    def start_together(self, specs: Sequence[Spec]) -> list[Box]:
        """Starting a sandbox includes some waits for the kernel, which then overlap. Raises HostFailure."""
        if self.means and time.monotonic() < self.second_look_at:
            with suppress(HostFailure), ExitStack() as undo:
                boxes = [undo.enter_context(closing(BubblewrapBox(self.means, spec, wait=False))) for spec in specs]
                for box in boxes:
                    box.wait_until_ready()
                undo.pop_all()
                return list(boxes)
        with ExitStack() as undo:
            one_by_one = [undo.enter_context(closing(self.start(spec))) for spec in specs]
            undo.pop_all()
            return one_by_one

    def _probe_again(self, means: Confinement) -> None:
        """What the host allows can change, as when its cgroups' controllers are taken away."""
        self.means = _strongest_means(means.bwrap, means.setpriv)
        if self.means == means:
            self.second_look_at = float("inf")
            return
        logger.warning("This host has changed. The sandbox now has: %s.", self.isolation)
        # A passing failure must not weaken the sandbox for good.
        self.second_look_at = time.monotonic() + SECOND_LOOK_SECONDS

    @property
    def isolation(self) -> str:
        if self.means is None:
            return "none"
        parents = self.means.parents
        if not parents.memory:
            limits = "watchdog"
        elif parents.memory == parents.unified:
            limits = "cgroup v2"
        else:
            limits = "cgroup v1"
        parts = ["namespaces", "seccomp" if self.means.seccomp else "no seccomp", f"{limits} limits"]
        return ", ".join([*parts, "cgroup freezer" if parents.unified else "signal freezer"])


UNSANDBOXED = Host(None)


def find_host(bwrap: str | None = None) -> Host:
    """The strongest sandbox that works here. RINGSIDE_CGROUPS=off does without cgroups. Raises NoSandbox."""
    if sys.platform != "linux":
        raise NoSandbox("The sandbox needs Linux.")
    wanted = bwrap or os.environ.get("RINGSIDE_BWRAP") or "bwrap"
    if not (found := shutil.which(wanted)):
        raise NoSandbox(f"bubblewrap is not installed: there is no program called {wanted}.")
    setpriv = None
    if _is_root() and not (setpriv := shutil.which("setpriv", path=SYSTEM_PATH)):
        raise NoSandbox("setpriv (from util-linux) is not installed, and root needs it to run bots as nobody.")
    return Host(_strongest_means(os.path.abspath(found), setpriv))


def claim_cgroups() -> cgroups.Parents:
    """A program that will start a worker calls this first, while it is still alone in its cgroup."""
    return cgroups.Parents() if os.environ.get("RINGSIDE_CGROUPS") == "off" else delegation.find_parents()


def _strongest_means(bwrap: str, setpriv: str | None) -> Confinement:
    best = claim_cgroups()
    cgroups.remove_stale(best)
    for parents in dict.fromkeys((best, _v1_only(best), cgroups.Parents())):
        seccomp = compiled_filter(stopped_by_signal=not parents.unified, watched=not parents.memory)
        means = Confinement(bwrap, parents, seccomp, setpriv)
        try:
            BubblewrapBox(means, Spec(["true"])).close()
            return means
        except HostFailure as failure:
            reason = str(failure)
    raise NoSandbox(reason)


def _v1_only(parents: cgroups.Parents) -> cgroups.Parents:
    return cgroups.Parents() if parents.memory == parents.unified else replace(parents, unified=None)


def _is_root() -> bool:
    """Root with other users to become. In a namespace that maps one user, root is that ordinary user."""
    lines = Path("/proc/self/uid_map").read_text().splitlines()
    ranges = [[int(word) for word in line.split()] for line in lines]
    if os.geteuid() != 0:
        return False
    return any(outside == 0 or first <= NOBODY < first + count for first, outside, count in ranges)
