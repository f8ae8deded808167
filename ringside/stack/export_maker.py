"""Packs one static site, in a process of its own. The coordinator's process never imports the pages."""

import os
import tempfile
import time
import zipfile

from django.conf import settings

from dashboard.export import is_match_page, site_files
from games.errors import DISK_FULL, is_disk_full
from orchestrator.access import SYSTEM
from orchestrator.competitions import exports
from orchestrator.infra import health
from orchestrator.models import Export
from orchestrator.reads.exports import spectator_of
from orchestrator.reads.progress import finished_matches

REPORT_SECONDS = 2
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
                    report_at = time.monotonic() + REPORT_SECONDS
        if exports.report(export, matches_done=matches, files=files):
            packed.seek(0)
            exports.finish(export, packed)


def make_apart(public_id: str, tries: str) -> None:
    os.nice(NICENESS)
    for export in Export.objects.filter(public_id=public_id, tries=int(tries)):
        try:
            make(export)
        except Exception as error:
            if not is_disk_full(error):
                raise
            exports.fail(export, DISK_FULL)
