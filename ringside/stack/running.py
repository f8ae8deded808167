"""Starting and stopping the whole local stack."""

import os
import select
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from games.errors import HostFailure, InputError
from ringside.config import data_folder, environment
from ringside.stack import claims, programs, services
from ringside.stack.supervisor import Supervisor

LOCAL_WORKER = "local"
_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass
class Stack:
    """A claimed data folder and port. `start` brings up the processes, once the database is ready."""

    folder: Path
    listener: socket.socket
    supervisor: Supervisor = field(default_factory=Supervisor)
    opening: tuple[str, int] | None = None

    def open_broker(self, host: str, port: int) -> None:
        """Let workers on other machines reach the private Redis. Call it before the settings are read."""
        if environment.text("RINGSIDE_REDIS_URL"):
            raise InputError("--broker-port opens Ringside's own Redis, and RINGSIDE_REDIS_URL names another.")
        claims.claim_port(host, port, option="--broker-port").close()
        data_folder.redis_password(self.folder, create=True)
        self.opening = host, port
        os.environ.setdefault("RINGSIDE_WORKER_BROKER_URL", _url(_public_name(host), port).replace("http", "redis", 1))

    def start(self, slots: int | None, token: str) -> None:
        from ringside import settings
        from workers.sandbox.host import claim_cgroups

        claim_cgroups()
        bwrap = Path(os.environ.get("RINGSIDE_BWRAP") or programs.find("bwrap"))
        socket_path = data_folder.redis_socket(self.folder)
        if data_folder.redis_url(self.folder) == settings.REDIS_URL:
            self.supervisor.start(services.redis(socket_path, data_folder.redis_password(self.folder), self.opening))
            self._await_redis(socket_path)
        self.supervisor.start(services.site(self.listener))
        self.supervisor.start(services.coordinator())
        self.supervisor.start(
            services.worker(
                server=_url(*self._address),
                broker=settings.BROKER_URL,
                token=token,
                name=LOCAL_WORKER,
                slots=slots or len(os.sched_getaffinity(0)),
                cache=self.folder / "worker",
                bwrap=bwrap,
            )
        )

    def await_site(self) -> None:
        while True:
            with socket.create_connection(self._address) as probe, suppress(ConnectionError):
                probe.sendall(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")
                # On a slow host, asking again would only queue more pages behind this one.
                while not select.select([probe], [], [], 2)[0]:
                    self.supervisor.revive()
                if probe.recv(4096):
                    return
            self.supervisor.revive()

    @property
    def _address(self) -> tuple[str, int]:
        host, port = self.listener.getsockname()[:2]
        return _EVERYWHERE.get(host, host), port

    def _await_redis(self, path: Path) -> None:
        while True:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == 0:
                    return
            time.sleep(0.02)
            try:
                self.supervisor.revive()
            except HostFailure as error:
                raise HostFailure(f"Redis does not start. Its log is {path.with_name('redis.log')}.") from error


def worker_token() -> str:
    """A new one for each start. Django must be set up."""
    from orchestrator.access import SYSTEM
    from orchestrator.commands.workers import renew_local_worker_token

    return renew_local_worker_token(SYSTEM)


@contextmanager
def claimed(folder: Path, host: str, port: int) -> Iterator[Stack]:
    """Hold the folder and the port, and stop every process on the way out. Signals raise KeyboardInterrupt."""
    if sys.platform != "linux":
        raise HostFailure("Ringside's sandbox needs Linux. To try your own bots here, use: ringside play --no-sandbox")
    with claims.claim_folder(data_folder.create(folder)) as lock, claims.claim_port(host, port) as listener:
        address = _url(_public_name(host), listener.getsockname()[1])
        claims.sign(lock, os.environ.setdefault("RINGSIDE_SITE_URL", address))
        if host not in ("127.0.0.1", "localhost", "::1"):
            # People on a local network come by whichever of the machine's names or addresses they know.
            os.environ.setdefault("RINGSIDE_ALLOWED_HOSTS", "*")
        stack = Stack(folder, listener)
        stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        before = {number: signal.getsignal(number) for number in stops}
        for number in stops:
            # nohup asks for a hang-up to be ignored.
            if (number, before[number]) != (signal.SIGHUP, signal.SIG_IGN):
                signal.signal(number, signal.default_int_handler)
        try:
            yield stack
        finally:
            for number in stops:
                signal.signal(number, signal.SIG_IGN)
            stack.supervisor.stop()
            for number in stops:
                signal.signal(number, before[number])


def _public_name(host: str) -> str:
    if host in _EVERYWHERE:
        return socket.gethostname()
    return "localhost" if host == "127.0.0.1" else host


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
