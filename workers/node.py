"""A worker: one Celery process that announces itself, and a child for each slot.

SIGTERM drains it: running work is finished and reported. SIGQUIT gives running work back at once.
"""

import ctypes
import gc
import logging
import os
import shutil
import signal
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from celery import Celery, signals

from games.interface import HostFailure
from games.registry import installed_games
from workers import tasks
from workers.cache import Cache
from workers.client import Client, Stale, Unwelcome
from workers.contract import BUILD_TASK, HELLO_SECONDS, MB, PLAY_TASK, Hello, queue_for
from workers.sandbox import janitor
from workers.sandbox.cores import core_count
from workers.sandbox.host import find_host
from workers.workshop import Toolchain, Workshop, user_cache

logger = logging.getLogger(__name__)
LEAST_FREE_BYTES = 100 * MB
PRUNE_SECONDS = 600
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


@dataclass(frozen=True)
class Settings:
    server: str
    broker: str
    name: str
    token: str = field(repr=False)
    slots: int
    cache: Path


def serve(settings: Settings) -> None:
    """Work until told to stop. Call it from the main thread. Raises HostFailure if this machine cannot work."""
    level = os.environ.get("RINGSIDE_LOG_LEVEL", "WARNING").upper()
    logging.basicConfig(level=level, format="worker: %(message)s")
    client = Client(settings.server, settings.name, settings.token)
    _adopt_orphans()
    # Self-tests are remembered for the user rather than for this cache, so a new data folder starts quickly too.
    workshop = Workshop(find_host(), Cache(settings.cache), passes=user_cache())
    abilities = abilities_of(workshop)
    janitor.dismiss()
    if settings.slots > core_count():
        logger.warning("%d slots share %d cores, so bots will think slowly.", settings.slots, core_count())
    hello = Hello(slots=settings.slots, abilities=abilities, isolation=workshop.host.isolation)
    herald = Herald(client.another(), hello, workshop.cache)
    main = os.getpid()
    hooks = {
        signals.setup_logging: lambda **_: None,
        signals.worker_process_init: lambda **_: _become_slot(main),
        signals.worker_process_shutdown: lambda **_: janitor.dismiss(),
        signals.worker_ready: lambda **_: herald.start(),
        signals.worker_shutting_down: lambda **_: herald.leaving.set(),
    }
    for hook, receiver in hooks.items():
        hook.connect(receiver, weak=False)
    # Celery warns root about pickles, which we do not accept.
    warnings.filterwarnings("ignore", message="(?s).*superuser privileges")
    worker = make_app(settings.broker, workshop, client).Worker(
        hostname=f"ringside@{settings.name}",
        queues=[queue_for(abilities)],
        concurrency=settings.slots,
        pool="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    # Celery prints advice about Ctrl-C straight to standard output, whoever stopped it.
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    # The collector would otherwise copy every page that the slots share with us, and pause bots to do it.
    gc.freeze()
    try:
        worker.start()
    finally:
        herald.leaving.set()
        if herald.is_alive():
            herald.join(2)
    if herald.refusal:
        raise herald.refusal
    if worker.exitcode and not herald.was_ready:
        raise HostFailure("The worker could not start; the cause is in the lines above.")


def abilities_of(workshop: Workshop) -> dict[str, str]:
    abilities = {f"game:{game.slug}": version("ringside") for game in installed_games()}
    for slug, found in workshop.survey().items():
        if isinstance(found, Toolchain):
            abilities[f"language:{slug}"] = found.version
        else:
            level = logging.INFO if "is not installed" in found else logging.WARNING
            logger.log(level, "%s is not offered: %s", workshop.languages[slug].title, found)
    return abilities


def make_app(broker: str, workshop: Workshop, client: Client) -> Celery:
    # Without fixups=[], an inherited DJANGO_SETTINGS_MODULE would pull Django in.
    app = Celery("ringside", broker=broker, fixups=[], set_as_current=True)
    app.conf.update(
        accept_content=["json"],
        task_acks_late=False,  # Leases do the retrying.
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_disable_rate_limits=True,
        worker_proc_alive_timeout=60,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )

    @app.task(name=PLAY_TASK)
    def play(match_id: str) -> None:
        tasks.play(workshop, client, match_id)

    @app.task(name=BUILD_TASK)
    def build(build_id: str) -> None:
        tasks.build(workshop, client, build_id)

    return app


def _prctl(option: int, value: int) -> None:
    arguments: list[Any] = [ctypes.c_ulong(number) for number in (value, 0, 0, 0)]
    ctypes.CDLL(None).prctl(option, *arguments)


def _adopt_orphans() -> None:
    """bubblewrap leaves each sandbox's pid 1 unreaped, and a container may have no init to do it."""
    if hasattr(os, "pidfd_open"):
        _prctl(PR_SET_CHILD_SUBREAPER, 1)


def _become_slot(main: int) -> None:
    _adopt_orphans()
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != main:
        os._exit(1)
    # A signal for the worker's process group is for the main process to act on.
    os.setpgid(0, 0)


def disk_problem(folder: Path) -> str:
    try:
        free = shutil.disk_usage(folder).free
    except OSError as error:
        return f"The worker's cache cannot be used: {error.strerror}."
    return f"The worker's disk is full ({free // MB} MB free). Work resumes when there is room." * (
        free < LEAST_FREE_BYTES
    )


class Herald(threading.Thread):
    """Says hello until the worker is leaving, and then goodbye."""

    def __init__(self, client: Client, hello: Hello, cache: Cache) -> None:
        super().__init__(name="herald", daemon=True)
        self._client, self._hello, self._cache = client, hello, cache
        self.leaving = threading.Event()
        self.was_ready = False
        self.refusal: Unwelcome | None = None

    def run(self) -> None:
        self.was_ready = True
        pruned, pause, complaint = time.monotonic(), 0.0, ""
        while not self.leaving.wait(pause):
            trouble = problem = disk_problem(self._cache.root)
            try:
                self._client.post("hello", self._hello.model_copy(update={"problem": problem}), patience=0)
                pause = HELLO_SECONDS
            except Unwelcome as refusal:
                self.refusal = refusal
                os.kill(os.getpid(), signal.SIGTERM)
                return
            except (HostFailure, Stale) as failure:
                # The server is often just starting, so the first few tries are quick and quiet.
                pause = min(1.0, pause + 0.1)
                trouble = str(failure) if pause == 1.0 else complaint
            if trouble and trouble != complaint:
                logger.warning("%s", trouble)
            complaint = trouble
            if time.monotonic() - pruned > (HELLO_SECONDS * 6 if problem else PRUNE_SECONDS):
                pruned = time.monotonic()
                with suppress(OSError):
                    self._cache.prune(0) if problem else self._cache.prune()
        with suppress(HostFailure, Stale):
            self._client.post("goodbye", patience=0)
