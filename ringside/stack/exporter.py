"""Makes the static sites that organisers ask for, one at a time.

A thread beside the coordinator watches the queue. Each site is made by a process of its own at low priority, so that
rendering it takes no time from the coordinator's pass, and running out of memory ends only that export.
"""

import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress

from django.db import connection

from orchestrator.competitions import exports
from orchestrator.infra import resting
from orchestrator.models import Export

log = logging.getLogger(__name__)

PAUSE_SECONDS = 2
PRUNE_SECONDS = 600
MAKER = """
import django, sys
django.setup()
from ringside.stack.export_maker import make_apart
make_apart(*sys.argv[1:])
"""


def watch_forever(stop: threading.Event) -> None:
    prune_at = 0.0
    while not resting.pause(stop, PAUSE_SECONDS):
        try:
            export = exports.claim_next()
            if export or time.monotonic() >= prune_at:
                prune_at = time.monotonic() + PRUNE_SECONDS
                exports.prune()
            if export:
                _supervise(export, stop)
        except Exception:
            log.exception("Exports could not be looked after, and will be tried again.")
            connection.close()
            stop.wait(exports.SILENCE.total_seconds())
    connection.close()


def _supervise(export: Export, stop: threading.Event) -> None:
    """The heartbeat comes from here, since one large page can keep the maker busy for minutes."""
    command = [sys.executable, "-P", "-c", MAKER, export.public_id, str(export.tries)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as maker:
        try:
            while maker.poll() is None and not stop.is_set() and exports.report(export):
                with suppress(subprocess.TimeoutExpired):
                    maker.wait(PAUSE_SECONDS / 2)
        finally:
            maker.kill()
    if stop.is_set():
        exports.report(export, state=Export.State.QUEUED)
    else:
        exports.fail(export, "Its process ended early. The coordinator’s log says why.")
