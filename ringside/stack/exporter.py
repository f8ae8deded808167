"""Makes the static sites that organisers ask for, one at a time.

A thread beside the coordinator watches the queue. Each site is made by a process of its own at low priority, so that
rendering it takes no time from the coordinator's pass, and running out of memory ends only that export.
"""

import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress

from django.conf import settings
from django.db import connection

from dashboard.export import is_match_page, site_files
from games.errors import DISK_FULL, is_disk_full
from orchestrator.access import SYSTEM
from orchestrator.competitions import exports
from orchestrator.infra import health
from orchestrator.models import Export
from orchestrator.reads.exports import spectator_of
from orchestrator.reads.progress import finished_matches

log = logging.getLogger(__name__)

PAUSE_SECONDS = 2
PRUNE_SECONDS = 600
NICENESS = 10


def make(export: Export) -> None:
    """Gives up as soon as it finds that the export is no longer wanted."""
    slug = export.competition.slug
    matches = finished_matches(spectator_of(SYSTEM, slug), slug)
    files = 0
    pages = 0
    report_at = 0.0
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as packed:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name, content in site_files(SYSTEM, slug):
                archive.writestr(f"{slug}/{name}", content)
                files += 1
                if is_match_page(name):
                    pages += 1
                if time.monotonic() >= report_at:
                    if problem := health.disk_problem():
                        exports.fail(export, problem)
                    if not exports.report(export, matches=matches, matches_done=min(pages, matches), files=files):
                        return
                    report_at = time.monotonic() + PAUSE_SECONDS
        if exports.report(export, matches_done=matches, files=files):
            packed.seek(0)
            exports.finish(export, packed)


def make_apart(public_id: str, tries: str) -> None:
    """In the export's own process."""
    os.nice(NICENESS)
    for export in Export.objects.filter(public_id=public_id, tries=int(tries)):
        try:
            make(export)
        except Exception as error:
            if not is_disk_full(error):
                raise
            exports.fail(export, DISK_FULL)


def watch_forever(stop: threading.Event) -> None:
    prune_at = 0.0
    while not stop.wait(PAUSE_SECONDS):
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
    script = f"import django, sys; django.setup(); from {__name__} import make_apart; make_apart(*sys.argv[1:])"
    command = [sys.executable, "-P", "-c", script, export.public_id, str(export.tries)]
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
