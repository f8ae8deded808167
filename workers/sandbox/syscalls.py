"""Linux calls that `os` has only if Python was compiled against recent headers, which conda-forge's is not."""

import ctypes
import os
from functools import cache

P_PIDFD = 3
_MFD_CLOEXEC = 1
# Calls added since Linux 5.1 have one number on all the architectures that bubblewrap's hosts use.
_PIDFD_SEND_SIGNAL = 424
_PIDFD_OPEN = 434


def memfd_create(name: str) -> int:
    return _checked(_libc().memfd_create(name.encode(), _MFD_CLOEXEC))


def pidfd_open(pid: int) -> int:
    return _call(_PIDFD_OPEN, pid, 0)


def pidfd_send_signal(pidfd: int, number: int) -> None:
    _call(_PIDFD_SEND_SIGNAL, pidfd, number, 0, 0)


def _call(*arguments: int) -> int:
    return _checked(_libc().syscall(*map(ctypes.c_long, arguments)))


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
