"""A shell that waits for this process to die, however it dies, and then clears up after it.

bubblewrap's --die-with-parent ends a running sandbox, but not one caught half started, and leaves cgroups behind.
"""

import atexit
import os
import subprocess
import threading
from collections.abc import Sequence

from workers.sandbox.spec import SYSTEM_PATH

SCRIPT = """
read -r _
for prefix; do for group in "$prefix"*; do
    for _ in 1 2 3 4 5 6 7 8 9 10; do [ ! -d "$group" ] || rmdir "$group" && break; sleep 0.05; done
done; done
kill -9 0
"""
_janitors: dict[tuple[int, tuple[str, ...]], subprocess.Popen[bytes]] = {}
_lock = threading.Lock()


def process_group(cgroup_prefixes: Sequence[str]) -> int:
    """The process group in which to start sandboxes. Being apart from ours also keeps Ctrl-C from them."""
    key = os.getpid(), tuple(cgroup_prefixes)
    with _lock:
        if key not in _janitors or _janitors[key].poll() is not None:
            _janitors[key] = subprocess.Popen(
                ["/bin/sh", "-c", SCRIPT, "janitor", *cgroup_prefixes],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": SYSTEM_PATH},
                cwd="/",
                process_group=0,
            )
        return _janitors[key].pid


def _let_go() -> list[subprocess.Popen[bytes]]:
    janitors = list(_janitors.values())
    _janitors.clear()
    for janitor in janitors:
        if janitor.stdin:
            janitor.stdin.close()
    return janitors


@atexit.register
def dismiss() -> None:
    for janitor in _let_go():
        janitor.wait()


os.register_at_fork(after_in_child=_let_go)
