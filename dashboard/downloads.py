from django.http import HttpResponse
from django.utils.http import content_disposition_header

from orchestrator.reads.downloads import Download


def attachment(download: Download) -> HttpResponse:
    """Always saved and never shown, since the bytes may be anybody's."""
    filename = "".join(filter(str.isprintable, download.filename))
    headers = {"Content-Disposition": content_disposition_header(True, filename), "Cache-Control": "private, no-cache"}
    return HttpResponse(download.content, content_type="application/octet-stream", headers=headers)
