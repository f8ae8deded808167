"""What only one stack at a time can have: a data folder, and a port."""

import errno
import fcntl
import os
import socket
from pathlib import Path
from typing import TextIO

from games.errors import InputError

_LOCK = "stack.lock"


class FolderInUse(InputError):
    pass


def claim_folder(folder: Path) -> TextIO:
    """The claim lasts until the returned file is closed, or this process dies."""
    lock = (folder / _LOCK).open("a+")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        process, address = holder(folder)
        where = f" (process {process}, at {address})" if address else ""
        raise FolderInUse(
            f"The data folder {folder} is in use by another Ringside{where}. "
            "Stop it, or name another folder with --data."
        ) from None
    lock.truncate(0)
    return lock


def sign(lock: TextIO, address: str) -> None:
    print(os.getpid(), address, file=lock, flush=True)


def holder(folder: Path) -> tuple[str, str]:
    """The process id and address of the stack that holds this folder; empty while it is still starting."""
    process, _, address = (folder / _LOCK).read_text().strip().partition(" ")
    return process, address


def claim_port(host: str, port: int, option: str = "--port") -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use. Stop what uses it, or pick another with {option}."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # Accepted connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
