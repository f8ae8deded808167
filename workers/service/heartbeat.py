"""Telling the server that this worker is there, and whether it can work."""

import logging
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from games.errors import HostFailure
from games.plurals import counted
from workers.cache import Cache
from workers.contract import HELLO_SECONDS, MB, Hello, Welcome
from workers.service.client import Client, Stale, TokenRejected

logger = logging.getLogger(__name__)
MIN_FREE_BYTES = 100 * MB
PRUNE_SECONDS = 600


def disk_problem(folder: Path) -> str:
    try:
        free = shutil.disk_usage(folder).free
    except OSError as error:
        return f"The worker's cache cannot be used: {error.strerror}."
    if free < MIN_FREE_BYTES:
        return f"The worker's disk is full. Work resumes when {MIN_FREE_BYTES // MB} MB is free."
    return ""


class Heartbeat(threading.Thread):
    """Says hello until the worker is leaving, and then goodbye."""

    def __init__(self, client: Client, hello: Hello, cache: Cache, probe: Callable[[], str] = str) -> None:
        """`probe` tests the worker when the site asks, and says what is wrong."""
        super().__init__(name="heartbeat", daemon=True)
        self._client = client
        self._hello = hello
        self._cache = cache
        self._probe = probe
        self._asked_to_probe = False
        self.leaving = threading.Event()
        self.offered_runtimes: list[str] = []
        """What the site has and this worker has not announced."""
        self.was_ready = False
        self.refusal: TokenRejected | None = None

    def announce(self, **changes: object) -> None:
        """Fields of the Hello, from the next one on."""
        self._hello = self._hello.model_copy(update=changes)

    def run(self) -> None:
        self.was_ready = True
        pruned = time.monotonic()
        pause = 0.0
        complaint = ""
        joined = False
        while not self.leaving.wait(pause):
            with suppress(OSError):
                self._cache.prepare()  # Somebody may have deleted it.
            trouble = problem = disk_problem(self._cache.root)
            try:
                trouble = self._say_hello(problem)
                with suppress(OSError):
                    (self._cache.root / "alive").touch()  # For a container's health check.
                if not joined:
                    logger.info("Joined %s with %s.", self._client.server, _summary(self._hello))
                pause = HELLO_SECONDS
                joined = True
            except TokenRejected as refusal:
                self.refusal = refusal
                os.kill(os.getpid(), signal.SIGTERM)
                return
            except (HostFailure, Stale) as failure:
                # The server is often just starting, so the first few tries are quick and quiet.
                pause = min(1.0, pause + 0.1)
                trouble = str(failure) if pause == 1.0 else complaint
            if trouble and trouble != complaint:
                logger.warning("%s", trouble)
            elif complaint and not trouble:
                logger.warning("Working again.")
            complaint = trouble
            if time.monotonic() - pruned > (HELLO_SECONDS * 6 if problem else PRUNE_SECONDS):
                pruned = time.monotonic()
                with suppress(OSError):
                    self._cache.prune(0) if problem else self._cache.prune()
        logger.info("Leaving: it takes no more work, and finishes what it has.")
        with suppress(HostFailure, Stale):
            self._client.post("goodbye", patience=0)

    def _say_hello(self, problem: str) -> str:
        """Returns the problem that it reported, if any."""
        probing = self._asked_to_probe and not problem
        if probing:
            problem = self._probe()
        hello = self._hello.model_copy(update={"problem": problem, "probe_passed": probing and not problem})
        answer = self._client.post("hello", hello, patience=0)
        welcome = Welcome()
        with suppress(ValueError):  # The usual answer is empty.
            welcome = Welcome.model_validate_json(answer)
        self._asked_to_probe = welcome.probe
        self.offered_runtimes = welcome.runtimes
        return problem


def _summary(hello: Hello) -> str:
    shown = [ability for ability in hello.abilities if ability.startswith(("language:", "game:"))]
    abilities = ", ".join(ability.partition(":")[2] for ability in shown)
    return f"{counted(hello.slots, 'slot')} ({hello.isolation}) for {abilities}"
