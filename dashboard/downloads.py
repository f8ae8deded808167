import tempfile
import zipfile
from collections.abc import Iterable, Iterator

from django.conf import settings
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from orchestrator.reads.downloads import Download


def attachment(download: Download) -> HttpResponse:
    return HttpResponse(download.content, headers=_headers(download.filename))


def streamed_attachment(filename: str, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(pieces, headers=_headers(filename))


def zipped_attachment(folder: str, files: Iterable[tuple[str, bytes]]) -> FileResponse:
    """It is packed on disk, since it may be large."""
    packed = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 - the response closes it.
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files:
            # With no date, so that the same files give the same bytes.
            member = zipfile.ZipInfo(f"{folder}/{name}")
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    packed.seek(0)
    response = FileResponse(packed, as_attachment=True, filename=f"{folder}.zip")
    response["Cache-Control"] = "private, no-cache"
    return response


def _headers(filename: str) -> dict[str, str | None]:
    """Always saved and never shown, since the bytes may be anybody's."""
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, "".join(filter(str.isprintable, filename))),
        "Cache-Control": "private, no-cache",
    }
