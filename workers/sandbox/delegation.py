"""Where on this host we may make cgroups. It is always inside our own, so that a service's limits cover its bots."""

import os
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from workers.sandbox.cgroups import Parents

LEAF = "ringside"
"""Our own processes move here: in cgroup v2, only a cgroup with no processes hands controllers to its children."""
MOVE_TRIES = 5
SYSTEMD_IS_RUNNING = Path("/run/systemd/system")


def find_parents(proc: Path = Path("/proc/self")) -> Parents:
    own = _own_cgroups(proc)
    usable = {name: folder for name, folder in own.items() if os.access(folder / "cgroup.procs", os.W_OK)}
    unified = usable.pop("", None)
    if unified and unified.name == LEAF:
        unified = unified.parent
    elif unified and _unit_of(unified) and not _is_delegated(unified):
        # systemd would take the controllers back at each reload, and stop the whole unit if a bot ran out of memory.
        unified = None
    if unified and _hand_down_controllers(unified):
        return Parents(str(unified), str(unified), str(unified))
    return Parents(*(str(folder) if folder else None for folder in (unified, usable.get("memory"), usable.get("pids"))))


def _own_cgroups(proc: Path) -> dict[str, Path]:
    """Controller ("" for v2) -> our folder in its tree."""
    try:
        memberships = [line.split(":", 2) for line in (proc / "cgroup").read_text().splitlines()]
        mounts = [line.split() for line in (proc / "mountinfo").read_text(errors="replace").splitlines()]
    except OSError:
        return {}
    paths = {name: Path(path) for _, names, path in memberships for name in names.split(",")}
    found = {}
    for mount in mounts:
        root = mount[3]
        top = Path(mount[4])
        kind = mount[mount.index("-") + 1]
        options = mount[-1]
        for name in {"cgroup2": [""], "cgroup": options.split(",")}.get(kind, []):
            if name in paths and paths[name].is_relative_to(root):
                found[name] = top / paths[name].relative_to(root)
    return found


def _unit_of(cgroup: Path) -> Path | None:
    """The cgroup of the systemd unit that it belongs to."""
    if not SYSTEMD_IS_RUNNING.is_dir():
        return None
    return next((folder for folder in (cgroup, *cgroup.parents) if folder.suffix in (".service", ".scope")), None)


def _is_delegated(cgroup: Path) -> bool:
    """Whether its unit has Delegate=yes."""
    unit = _unit_of(cgroup) or cgroup
    if any(folder.name.startswith("user@") for folder in unit.parents):
        # A user's own systemd leaves no mark, and all of its cgroups are that user's.
        question = ["systemctl", "--user", "show", "--property=Delegate", "--value", unit.name]
        with suppress(OSError, subprocess.TimeoutExpired):
            return subprocess.run(question, capture_output=True, timeout=30).stdout.strip() == b"yes"
        return False
    if os.geteuid() != 0:
        return unit.stat().st_uid == os.geteuid()
    for mark in ("trusted.delegate", "user.delegate"):
        with suppress(OSError):
            return os.getxattr(unit, mark) == b"1"
    return False


def _hand_down_controllers(cgroup: Path) -> bool:
    handed_down = cgroup / "cgroup.subtree_control"
    for _ in range(MOVE_TRIES):
        # This fails if one of our processes forks meanwhile.
        with suppress(OSError):
            if _lists_controllers(handed_down):
                return True
            processes = (cgroup / "cgroup.procs").read_text().split()
            all_ours = _unit_of(cgroup) or set(processes) <= {str(os.getpid())}
            if not (all_ours and _lists_controllers(cgroup / "cgroup.controllers")):
                return False
            (cgroup / LEAF).mkdir(exist_ok=True)
            for process in processes:
                (cgroup / LEAF / "cgroup.procs").write_text(process)
            handed_down.write_text("+memory +pids")
            return True
    return False


def _lists_controllers(file: Path) -> bool:
    return {"memory", "pids"} <= set(file.read_text().split())


@cache
def _own_memory_events() -> Path | None:
    own = _own_cgroups(Path("/proc/self"))
    if "memory" in own:
        return own["memory"] / "memory.oom_control"
    return own[""] / "memory.events" if "" in own else None


def kills_in_own_cgroup() -> int:
    """How often the kernel has killed for memory in our own cgroup, which holds the sandboxes that have none."""
    with suppress(OSError, ValueError):
        if events := _own_memory_events():
            words = events.read_bytes().split()
            return int(words[words.index(b"oom_kill") + 1])
    return 0
