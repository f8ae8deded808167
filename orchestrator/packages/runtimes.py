"""The runtimes that the site has, and so offers to its workers.

An administrator asks for one on the Games page, and the coordinator installs it. One that a command has installed on
the site's machine is offered too, whether it is a game's or a language's.
"""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from django.db import connection
from django.utils import timezone

from games.errors import HostFailure
from games.runtimes import store
from games.runtimes.pins import Distribution, Package, Pin
from orchestrator.infra import resting
from orchestrator.models import RuntimeInstall
from workers.contract import GAME_RUNTIMES_FEATURE

from . import downloads

log = logging.getLogger(__name__)
LOOK_SECONDS = 1.0
PROGRESS_SECONDS = 0.5


def on_offer() -> dict[str, Pin]:
    """By id."""
    pins = [store.pin_of(runtime.id) for runtime in store.installed()]
    pins += map(Pin.from_json, RuntimeInstall.objects.exclude(finished_at=None).values_list("pin", flat=True))
    return {pin.id: pin for pin in pins if pin}


def lacked_by(abilities: Iterable[str]) -> list[str]:
    """The smallest first, so that a game does not wait behind a compiler."""
    announced = set(abilities)
    if GAME_RUNTIMES_FEATURE not in announced:
        return []
    lacking = [pin for pin in on_offer().values() if f"runtime:{pin.id}" not in announced]
    return [pin.id for pin in sorted(lacking, key=lambda pin: pin.download_mb)]


def pinned_file(digest: str) -> Package | Distribution | None:
    return next((file for pin in on_offer().values() for file in pin.files if file.sha256 == digest), None)


def download(wanted: Package | Distribution, target: Path, on_bytes: Callable[[int], None] | None = None) -> None:
    # Few sites ever need an HTTP client of their own.
    from games.runtimes.downloads import download

    download(wanted, target, on_bytes)


def ask_for(pin: Pin) -> None:
    """Asking again changes nothing, unless the last try failed or the runtime has since been deleted."""
    row, is_new = RuntimeInstall.objects.get_or_create(runtime=pin.id, defaults={"pin": asdict(pin)})
    if not is_new and (row.error or (row.finished_at and not store.find(pin))):
        again = RuntimeInstall.objects.filter(pk=row.pk)
        again.update(asked_at=timezone.now(), downloaded=0, finished_at=None, error="")


def install_waiting() -> None:
    """One that was cut short is simply begun again, with the files that had arrived."""
    for row in RuntimeInstall.objects.filter(finished_at=None, error="").order_by("asked_at"):
        rows = RuntimeInstall.objects.filter(pk=row.pk)
        try:
            store.install([Pin.from_json(row.pin)], download=_Progress(row).download)
        except HostFailure as failure:
            rows.update(error=str(failure))
        else:
            rows.update(finished_at=timezone.now())


def install_forever(stop: threading.Event) -> None:
    """For a thread of the coordinator, whose own loop must not wait for a download."""
    has_checked = False
    while not resting.pause(stop, LOOK_SECONDS):
        try:
            if not has_checked:
                ask_again_for_lost()
                has_checked = True
            install_waiting()
        except Exception:
            log.exception("Runtimes could not be installed. The coordinator will try again.")
            connection.close()
            stop.wait(30)
    connection.close()


def ask_again_for_lost() -> None:
    """A site that is restored on another machine has its rows, and none of its runtimes."""
    for pin in RuntimeInstall.objects.exclude(finished_at=None).values_list("pin", flat=True):
        ask_for(Pin.from_json(pin))


class _Progress:
    def __init__(self, row: RuntimeInstall) -> None:
        self._rows = RuntimeInstall.objects.filter(pk=row.pk)
        self._bytes = 0
        self._saved_at = 0.0

    def download(self, wanted: Package | Distribution, target: Path) -> None:
        before = self._bytes
        kept = downloads.kept(wanted.sha256, wanted.sha256, partial(download, wanted, on_bytes=self._add))
        shutil.copyfile(kept, target)
        self._bytes = before + wanted.size
        self._rows.update(downloaded=self._bytes)

    def _add(self, count: int) -> None:
        self._bytes += count
        if time.monotonic() - self._saved_at > PROGRESS_SECONDS:
            self._saved_at = time.monotonic()
            self._rows.update(downloaded=self._bytes)
