"""An organiser's download of all of a stage's source, and its similarity report."""

from collections.abc import Iterator
from operator import attrgetter

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dashboard.analysis.tables import Column, Table
from dashboard.downloads import zipped_attachment
from dashboard.forms.refusals import shown_as_message
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.commands.sources import compare_sources
from orchestrator.reads import sources, stages
from orchestrator.reads.competitions import header
from orchestrator.reads.sources import Bundle, Source

LOST = "Missing from the site’s storage, or damaged"


@require_safe
def download(request: Request, slug: str, number: int) -> FileResponse:
    bundle = sources.bundle(request.viewer, slug, number)
    return zipped_attachment(bundle.folder, _files(bundle))


def _files(bundle: Bundle) -> Iterator[tuple[str, bytes]]:
    lost = set()
    for source, content in bundle.contents:
        if content is None:
            lost.add(source)
        else:
            yield source.path, content
    columns: list[Column[Source]] = [
        Column("Bot", attrgetter("name")),
        Column("Author", attrgetter("author")),
        Column("Version", attrgetter("version")),
        Column("Received", lambda source: source.received_at.isoformat(timespec="seconds")),
        Column("File", attrgetter("path")),
        Column("SHA-256", attrgetter("sha256")),
        Column("Note", lambda source: LOST if source in lost else ""),
    ]
    yield "sources.csv", "".join(Table("sources", "Sources", columns, bundle.sources).csv()).encode()


@live
def similarity(request: Request, slug: str, number: int) -> HttpResponse:
    overview = stages.overview(request.viewer, slug, number)
    if request.method == "POST":
        with shown_as_message(request):
            compare_sources(request.viewer, slug, number)
        return redirect("manage-similarity", slug, number)
    context = {
        "competition": header(request.viewer, slug),
        "overview": overview,
        "report": sources.report(request.viewer, slug, number),
    }
    return render(request, "manage/similarity.html", context)


@require_safe
def pair(request: Request, slug: str, number: int) -> HttpResponse:
    found = sources.similar_pair(request.viewer, slug, number, request.GET.get("id", ""))
    if found is None:
        messages.warning(request, "That pair is not in the present report.")
        return redirect("manage-similarity", slug, number)
    context = {
        "competition": header(request.viewer, slug),
        "overview": stages.overview(request.viewer, slug, number),
        "pair": found,
        "caution": sources.CAUTION,
    }
    return render(request, "manage/similar_pair.html", context)
