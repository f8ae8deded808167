import os
import socket
import time
from contextlib import suppress

_first_port = 20_000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_ports = iter(range(_first_port, _first_port + 500))


def eventually(check, seconds=120, what=None, pause=0.1):
    """Poll until `check` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what or check}"
        time.sleep(pause)
    return value


def free_port():
    """Never one that was given before, or that the kernel hands out itself. Each pytest worker has its own range."""
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("This worker has used all its ports.")
