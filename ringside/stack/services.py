"""The command line and environment of each process in the local stack."""

import os
import signal
import socket
import sys
from pathlib import Path

from games.errors import HostFailure
from games.registry import is_a_games_variable
from ringside.stack import programs
from ringside.stack.supervisor import Service

# -P keeps the user's working folder, which may have a `games` or `workers` of its own, off the import path.
_PYTHON = (sys.executable, "-P", "-m")
# The worker runs hostile code, so it is given these, the games' own, and no secret of the site's.
_WORKER_VARIABLES = (
    "PATH",
    "HOME",
    "LANG",
    "TMPDIR",
    "PYTHONPATH",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "JAVA_HOME",
    "GOROOT",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RINGSIDE_LOG_LEVEL",
    "RINGSIDE_LANGUAGES",
    "RINGSIDE_RUNTIMES",
    "RINGSIDE_CGROUPS",
    "RINGSIDE_CORE_CLAIMS",
    "RINGSIDE_GAMES",
)


def redis(path: Path, password: str, opening: tuple[str, int] | None) -> Service:
    """`opening` is where it also listens for workers on other machines."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    if path.parent.parent == Path("/tmp") and path.parent.lstat().st_uid != os.getuid():
        raise HostFailure(f"{path.parent} belongs to another user, so Redis cannot keep its socket there.")
    # The database is the truth, so Redis keeps nothing on disk.
    options = {"port": "0", "unixsocket": str(path), "unixsocketperm": "600", "save": "", "appendonly": "no"}
    options |= {"dir": str(path.parent), "logfile": "redis.log", "loglevel": "warning"}
    options["hz"] = "2"  # Its housekeeping, ten times a second, is a fifth of what an idle stack may use.
    if opening:
        options |= {"bind": opening[0], "port": str(opening[1])}
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    if password:
        # In a file, because anyone can read a command line.
        account = path.with_name("redis.conf")
        account.touch(0o600)
        account.write_text(f"user default on >{password} ~* &* +@all -@admin\n")
        arguments.insert(0, str(account))
    return Service("Redis server", [str(programs.find("redis-server")), *arguments], {})


def site(listener: socket.socket) -> Service:
    """The supervisor keeps the listening socket, so requests wait out a restart instead of being refused."""
    command = [*_PYTHON, "ringside", "site", "--fd", str(listener.fileno())]
    return Service("site", command, _server_environment(), inherits=[listener.fileno()])


def coordinator() -> Service:
    return Service("coordinator", [*_PYTHON, "ringside", "coordinator"], _server_environment())


def worker(server: str, broker: str, token: str, name: str, slots: int, cache: Path, bwrap: Path) -> Service:
    environment = {
        key: value for key, value in os.environ.items() if key in _WORKER_VARIABLES or is_a_games_variable(key)
    }
    environment |= {"RINGSIDE_WORKER_TOKEN": token, "RINGSIDE_BROKER_URL": broker, "RINGSIDE_BWRAP": str(bwrap)}
    options = ["--server", server, "--name", name, "--slots", str(slots), "--cache", str(cache)]
    # SIGTERM would wait for running matches. They are played again after the next start.
    return Service("worker", [*_PYTHON, "workers", *options], environment, stop_signal=signal.SIGQUIT, grace_seconds=3)


def _server_environment() -> dict[str, str]:
    # The tables fitted here are small: more threads would only take cores from bots.
    return {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2", **os.environ}
