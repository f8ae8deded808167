"""The static site of a competition, as one download."""

import tempfile
import zipfile

from django.http import FileResponse
from django.views.decorators.http import require_POST

from dashboard.export import site_files
from dashboard.middleware import Request
from orchestrator.errors import Invalid
from orchestrator.reads.progress import finished_matches

MAX_MATCHES = 5000
"""Each match is a page to render, and a browser waits only so long."""


@require_POST
def download(request: Request, slug: str) -> FileResponse:
    files = site_files(request.viewer, slug)
    if finished_matches(request.viewer, slug) > MAX_MATCHES:
        raise Invalid(
            f"With more than {MAX_MATCHES:,} matches, a site takes too long to make for a download. "
            f"On the server, run: ringside export {slug} FOLDER"
        )
    packed = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it.
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in files:
            archive.writestr(f"{slug}/{name}", content)
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename=f"{slug}.zip")
