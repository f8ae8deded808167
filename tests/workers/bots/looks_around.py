"""Tries the file and the listeners that the test has made, and logs what it could do."""

import ctypes
import json
import os
import socket
from pathlib import Path

from turns import idle, log, works

bait = json.loads(Path("bait.json").read_text())
libc = ctypes.CDLL(None)
tries = {
    "read a host file": lambda: Path(bait["file"]).read_text(),
    "write a host file": lambda: Path(bait["file"] + ".new").write_text("hello"),
    "connect to a port": lambda: socket.create_connection(("127.0.0.1", bait["port"]), 1),
    "connect to a socket file": lambda: socket.socket(socket.AF_UNIX).connect(bait["socket"]),
    "connect to an abstract socket": lambda: socket.socket(socket.AF_UNIX).connect("\0" + bait["socket"]),
    "make a network socket": socket.socket,
    "write to its root": lambda: Path("/new").write_text("hello"),
    "write to read/": lambda: Path("read/new").write_text("hello"),
    "open its pid 1 for writing": lambda: os.open("/proc/1/mem", os.O_RDWR),
    "become root": lambda: os.setuid(0),
    "write beside itself": lambda: Path("new").write_text("hello"),
}
could = [name for name, action in tries.items() if works(action)]
could += ["make a namespace"] * (libc.unshare(0x10000000) == 0)
could += ["be traced"] * (libc.ptrace(0, 0, 0, 0) == 0)
could += ["write to /usr"] * (not os.statvfs("/usr").f_flag & os.ST_RDONLY)
# This seems to work, and "cores" shows whether it did.
os.sched_setaffinity(0, range(os.cpu_count()))
processes = sorted(name for name in os.listdir("/proc") if name.isdigit())
environments = [Path(f"/proc/{pid}/environ") for pid in processes]
seen = {
    "could": could,
    "environment": str(os.environ) + "".join(file.read_text() for file in environments if works(file.read_text)),
    "processes": processes,
    "descriptors": len(os.listdir("/proc/self/fd")),
    "cores": len(os.sched_getaffinity(0)),
    "etc": sorted(os.listdir("/etc")),
}
log(json.dumps(seen))
idle()
