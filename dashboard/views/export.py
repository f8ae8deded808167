"""The static site of a competition: asking for it, its progress, and its download."""

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboard.downloads import zipped_attachment
from dashboard.export import site_files
from dashboard.middleware import Request
from orchestrator.commands.exports import discard_export, start_export
from orchestrator.reads import exports
from orchestrator.reads.competitions import header
from orchestrator.reads.progress import finished_matches

REFRESH_SECONDS = 3
MAX_MATCHES = 5000
"""For a download that is made while its caller waits."""


def page(request: Request, slug: str) -> HttpResponse:
    if request.method == "POST":
        command = discard_export if request.POST.get("discard") else start_export
        command(request.viewer, slug)
        return redirect("manage-static-site", slug)
    status = exports.export_status(request.viewer, slug)
    response = render(request, "manage/export.html", {"competition": header(request.viewer, slug), "export": status})
    if status.is_unfinished:
        response["Refresh"] = str(REFRESH_SECONDS)
    return response


@require_safe
def file(request: Request, slug: str) -> FileResponse:
    return FileResponse(exports.exported_zip(request.viewer, slug), as_attachment=True, filename=f"{slug}.zip")


@require_POST
def download(request: Request, slug: str) -> HttpResponseBase:
    """For scripts that were written against release 0.1.0, and expect the zip as the answer."""
    files = site_files(request.viewer, slug)
    if finished_matches(request.viewer, slug) > MAX_MATCHES:
        return page(request, slug)
    return zipped_attachment(slug, files)
