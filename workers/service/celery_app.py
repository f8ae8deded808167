"""A worker: one Celery process that announces itself, and a child for each slot.

SIGTERM drains it: running work is finished and reported. SIGQUIT gives running work back at once.
"""

import logging
import os
import signal
import socket
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from celery import Celery, signals

from games.errors import HostFailure, InputError
from games.runtimes import store
from workers.building.build_host import BuildHost, user_cache
from workers.cache import Cache
from workers.contract import BUILD_TASK, PLAY_TASK, PROTOCOL, SOURCE_TASK, Hello, queue_for, verified_broker
from workers.playing.runner import calm_the_collector
from workers.sandbox import cleanup
from workers.sandbox.cores import core_count
from workers.sandbox.host import find_host
from workers.service import probe, tasks
from workers.service.abilities import abilities_of, notes_on_languages
from workers.service.client import Client
from workers.service.heartbeat import Heartbeat
from workers.service.new_runtimes import CurrentHost, RuntimeWatcher
from workers.service.processes import adopt_orphans, die_with_parent

logger = logging.getLogger(__name__)
MOVE_SECONDS = 30


@dataclass(frozen=True)
class Settings:
    server: str
    broker: str
    name: str | None
    token: str = field(repr=False)
    slots: int
    cache: Path
    verbose: bool = False


def serve(settings: Settings) -> None:
    """Work until told to stop. Call it from the main thread. Raises HostFailure if this machine cannot work."""
    level = os.environ.get("RINGSIDE_LOG_LEVEL", "WARNING").upper()
    logging.basicConfig(level=level, format="worker: %(message)s")
    if settings.verbose:
        for module in ("abilities", "heartbeat", "new_runtimes"):
            logging.getLogger(f"workers.service.{module}").setLevel(logging.INFO)
    # Its only warning is that it has put a message back in the queue as we leave.
    logging.getLogger("kombu.transport.virtual.base").setLevel(logging.ERROR)
    if urlsplit(settings.broker).scheme not in ("redis", "rediss", "redis+socket", "sentinel"):
        raise InputError("The broker's address must start with redis:// or rediss://.")
    name = settings.name or _free_name()
    client = Client(settings.server, name, settings.token)
    try:
        cache = Cache(settings.cache)
    except OSError as error:
        raise InputError(f"{settings.cache} cannot be the worker's cache: {error.strerror}.") from None
    adopt_orphans()
    # Self-tests are remembered for the user rather than for this cache, so a new data folder starts quickly too.
    build_host = BuildHost(find_host(), cache, passes=user_cache())
    for runtime in build_host.runtimes:
        store.hold(runtime)
    abilities = abilities_of(build_host)
    languages = notes_on_languages(build_host)
    cleanup.dismiss()
    if build_host.host.means and not build_host.host.means.seccomp:
        logger.warning("libseccomp is missing, so the sandbox is weaker. Run `ringside doctor` for the fix.")
    if settings.slots > core_count():
        logger.warning("%d slots share %d cores, so bots will think slowly.", settings.slots, core_count())
    hello = Hello(
        slots=settings.slots,
        abilities=abilities,
        isolation=build_host.host.isolation,
        protocol=PROTOCOL,
        languages=languages,
    )
    heartbeat = Heartbeat(client.another(), hello, build_host.cache, partial(probe.find_problem, build_host))
    watcher = RuntimeWatcher(client.another(), build_host, heartbeat, lambda queue: _move_to(worker, queue))

    def begin(**_: object) -> None:
        heartbeat.start()
        watcher.start()

    main = os.getpid()
    hooks = {
        signals.setup_logging: lambda **_: None,
        signals.worker_process_init: lambda **_: _become_slot(main),
        signals.worker_process_shutdown: lambda **_: cleanup.dismiss(),
        signals.worker_ready: begin,
        signals.worker_shutting_down: lambda **_: heartbeat.leaving.set(),
    }
    for hook, receiver in hooks.items():
        hook.connect(receiver, weak=False)
    # Celery warns root about pickles, which we do not accept.
    warnings.filterwarnings("ignore", message="(?s).*superuser privileges")
    worker: Any = make_app(settings.broker, build_host, client).Worker(
        hostname=f"ringside@{name}",
        queues=[queue_for(abilities)],
        concurrency=settings.slots,
        pool="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    # Otherwise Celery asks its pool for this, and raises if the broker answers just after SIGQUIT has stopped the pool.
    worker.max_concurrency = settings.slots
    # Celery prints advice about Ctrl-C straight to standard output, whoever stopped it.
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    calm_the_collector()
    try:
        worker.start()
    finally:
        heartbeat.leaving.set()
        if heartbeat.is_alive():
            heartbeat.join(2)
    if heartbeat.refusal:
        raise heartbeat.refusal
    if worker.exitcode and not heartbeat.was_ready:
        raise HostFailure("The worker could not start; the cause is in the lines above.")


def _move_to(worker: Any, queue: str) -> bool:
    """From another thread than Celery's own. False if that does not get to it, as while the broker is down."""
    done = threading.Event()

    def move() -> None:
        if worker.consumer.task_consumer:
            worker.consumer.add_task_queue(queue)
            for other in set(worker.app.amqp.queues.consume_from) - {queue}:
                worker.consumer.cancel_task_queue(other)
            done.set()

    worker.consumer.call_soon(move)
    return done.wait(MOVE_SECONDS)


def _free_name() -> str:
    """The host's name, numbered if another worker here has it. The claim lasts as long as this process."""
    claim = socket.socket(socket.AF_UNIX)
    host = socket.gethostname()
    for number in range(1, 1000):
        with suppress(OSError):
            claim.bind(f"\0ringside-worker-{number}")
            claim.detach()
            break
    return host if number == 1 else f"{host}-{number}"


def make_app(broker: str, build_host: BuildHost, client: Client) -> Celery:
    # Without fixups=[], an inherited DJANGO_SETTINGS_MODULE would pull Django in.
    app = Celery("ringside", broker=verified_broker(broker), fixups=[], set_as_current=True)
    app.conf.update(
        accept_content=["json"],
        task_acks_late=False,  # Leases do the retrying.
        broker_transport_options={"ack_emulation": False, "socket_connect_timeout": 10, "socket_keepalive": True},
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        # A message held behind a long match would keep it from an idle worker, and keep a build from its place in line.
        worker_disable_prefetch=True,
        # It asks the pool for its size when the broker goes, and raises if Ctrl-C has just stopped them both.
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_disable_rate_limits=True,
        worker_proc_alive_timeout=60,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )

    current_host = CurrentHost(build_host)

    @app.task(name=PLAY_TASK)
    def play(match_ids: str) -> None:
        tasks.play(current_host(), client, match_ids)

    @app.task(name=BUILD_TASK)
    def build(build_id: str) -> None:
        tasks.build(current_host(), client, build_id)

    @app.task(name=SOURCE_TASK)
    def open_sources(job_id: str) -> None:
        tasks.open_sources(current_host(), client, job_id)

    return app


def _become_slot(main: int) -> None:
    adopt_orphans()
    die_with_parent(signal.SIGKILL)
    if os.getppid() != main:
        os._exit(1)
    # A signal for the worker's process group is for the main process to act on.
    os.setpgid(0, 0)
