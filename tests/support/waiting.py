import socket
import time


def eventually(check, seconds=120, what=None, pause=0.1):
    """Poll until `check` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what or check}"
        time.sleep(pause)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
