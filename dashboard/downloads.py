from collections.abc import Iterator

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from orchestrator.reads.downloads import Download


def attachment(download: Download) -> HttpResponse:
    return HttpResponse(download.content, headers=_headers(download.filename))


def streamed_attachment(filename: str, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(pieces, headers=_headers(filename))


def _headers(filename: str) -> dict[str, str | None]:
    """Always saved and never shown, since the bytes may be anybody's."""
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, "".join(filter(str.isprintable, filename))),
        "Cache-Control": "private, no-cache",
    }
