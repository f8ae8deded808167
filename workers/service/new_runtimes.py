"""Runtimes that arrive while a worker runs: from the site, or from a command on the worker's own machine."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from games.errors import HostFailure
from games.runtimes import store
from workers.building.build_host import BuildHost
from workers.building.runtimes import installed_runtimes
from workers.contract import queue_for
from workers.service.abilities import abilities_of, notes_on_languages
from workers.service.client import Client, Stale
from workers.service.heartbeat import Heartbeat
from workers.service.site_files import download_from, pin_from

logger = logging.getLogger(__name__)
LOOK_SECONDS = 1.0
RETRY_SECONDS = 60.0


class CurrentHost:
    """Gives the build host, with every runtime that has been installed since. Each slot has a copy of this."""

    def __init__(self, build_host: BuildHost) -> None:
        self._build_host = build_host
        self._changed_at = 0

    def __call__(self) -> BuildHost:
        with suppress(OSError):
            if (changed_at := store.runtimes_folder().stat().st_mtime_ns) != self._changed_at:
                self._changed_at = changed_at
                found = installed_runtimes()
                known = self._build_host.runtimes
                if any(runtime not in known for runtime in found):
                    # One that has been deleted by hand stays in the list, so that its loss is noticed.
                    lost = [runtime for runtime in known if runtime not in found]
                    self._build_host = replace(self._build_host, runtimes=[*found, *lost])
        return self._build_host


class RuntimeWatcher(threading.Thread):
    """Fetches what the site offers. When a runtime has arrived, it moves to the new queue and tells the site."""

    def __init__(
        self, client: Client, build_host: BuildHost, heartbeat: Heartbeat, move_to: Callable[[str], bool]
    ) -> None:
        """`move_to` makes the worker consume another queue, and is False if it cannot just now."""
        super().__init__(name="runtimes", daemon=True)
        self._client = client
        self._announced = build_host
        self._current = CurrentHost(build_host)
        self._heartbeat = heartbeat
        self._move_to = move_to
        self._retry_at: dict[str, float] = {}
        self._problems: dict[str, str] = {}

    def run(self) -> None:
        while not self._heartbeat.leaving.wait(LOOK_SECONDS):
            try:
                self.look()
            except Exception:
                logger.exception("A new runtime could not be taken into use. Trying again in a minute.")
                self._heartbeat.leaving.wait(RETRY_SECONDS)

    def look(self) -> None:
        for runtime_id in self._heartbeat.offered_runtimes:
            is_here = any(runtime.id == runtime_id for runtime in self._current().runtimes)
            if not is_here and time.monotonic() >= self._retry_at.get(runtime_id, 0):
                self._fetch(runtime_id)
                self._announce()
        self._announce()

    def _fetch(self, runtime_id: str) -> None:
        try:
            pin = pin_from(self._client, runtime_id)
            logger.info("Fetching %s from the site (%d MB).", pin.summary, pin.download_mb)
            store.install([pin], download=partial(download_from, self._client))
            self._problems.pop(runtime_id, None)
        except (HostFailure, Stale) as failure:
            if self._problems.get(runtime_id) != (problem := str(failure)[:1000]):
                logger.warning("The runtime %s could not be fetched from the site. %s", runtime_id, problem)
            self._problems[runtime_id] = problem
            self._retry_at[runtime_id] = time.monotonic() + RETRY_SECONDS
        self._heartbeat.announce(runtime_problems=dict(self._problems))

    def _announce(self) -> None:
        if (build_host := self._current()) is self._announced:
            return
        abilities = abilities_of(build_host)
        languages = notes_on_languages(build_host)
        if not self._move_to(queue_for(abilities)):
            return
        for runtime in build_host.runtimes:
            if runtime not in self._announced.runtimes:
                store.hold(runtime)
                self._problems.pop(runtime.id, None)
                logger.info("It now has the runtime %s.", runtime.id)
        self._heartbeat.announce(abilities=abilities, languages=languages, runtime_problems=dict(self._problems))
        self._announced = build_host
