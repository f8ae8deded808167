"""Child processes that are restarted when they die, and that never outlive this process."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from games.errors import DISK_FULL, HostFailure, InputError, is_disk_full

T = TypeVar("T")
_LIBC = ctypes.CDLL(None)
_PR_SET_PDEATHSIG = 1
# A child that dies this often in so short a time will not be cured by another restart.
MAX_DEATHS = 5
DEATH_WINDOW_SECONDS = 60


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    inherits: Sequence[int] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    grace_seconds: float = 5


@dataclass
class _Child:
    service: Service
    process: subprocess.Popen[bytes]
    deaths: list[float] = field(default_factory=list)


class Supervisor:
    """Use it from the main thread: the kernel ties a child's life to the thread that started it."""

    def __init__(self) -> None:
        self._children: list[_Child] = []

    def start(self, service: Service) -> None:
        self._children.append(_Child(service, _spawn(service)))

    def revive(self) -> list[str]:
        """Restart the children that have died, and return their names."""
        revived = []
        for child in self._children:
            if child.process.poll() is None:
                continue
            _kill_group(child.process)
            name = child.service.name
            ending = _describe(child.process.returncode)
            now = time.monotonic()
            child.deaths = [*(when for when in child.deaths if now - when < DEATH_WINDOW_SECONDS), now]
            if len(child.deaths) >= MAX_DEATHS:
                raise HostFailure(f"The {name} keeps stopping ({ending}). Its own messages are above.")
            print(f"The {name} stopped ({ending}). Starting it again.", file=sys.stderr)
            child.process = _spawn(child.service)
            revived.append(name)
        return revived

    def stop(self) -> None:
        """Last started, first stopped, so that each can still reach what it depends on."""
        while self._children:
            child = self._children.pop()
            child.process.send_signal(child.service.stop_signal)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.process.wait(child.service.grace_seconds)
            _kill_group(child.process)


def apart(function: Callable[[], T]) -> T:
    """Call it in a child process, so that what it imports does not stay in this one's memory."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    parent = os.getpid()

    def call() -> None:
        _die_with(parent)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            sender.send(function())
        except (InputError, HostFailure) as error:
            sender.send(error)
        except Exception as error:
            if not is_disk_full(error):
                raise
            sender.send(HostFailure(DISK_FULL))

    child = multiprocessing.get_context("fork").Process(target=call)
    child.start()
    sender.close()
    try:
        answer = receiver.recv()
    except EOFError:
        child.join()
        raise HostFailure(f"Ringside could not start ({_describe(child.exitcode or 0)}).") from None
    finally:
        receiver.close()
        child.kill()
        child.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _die_with(parent: int) -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def _spawn(service: Service) -> subprocess.Popen[bytes]:
    # A session of its own keeps the terminal's Ctrl-C from it. Standard output is ours alone, for --json.
    return subprocess.Popen(
        service.command,
        env=service.environment,
        stdin=subprocess.DEVNULL,
        stdout=2,
        pass_fds=service.inherits,
        start_new_session=True,
        preexec_fn=partial(_die_with, os.getpid()),
    )


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _describe(status: int) -> str:
    return f"exit status {status}" if status >= 0 else f"signal {-status}"
