"""An organiser loads results that were played elsewhere, and later a longer copy of the same file."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard.forms.importing import FirstImportForm, LongerCopyForm
from dashboard.forms.refusals import posted, shown_on
from dashboard.middleware import Request
from orchestrator.commands.importing import import_results
from orchestrator.errors import Forbidden
from orchestrator.reads import manage
from orchestrator.reads.competitions import header


def first(request: Request) -> HttpResponse:
    if not request.viewer.may_organise:
        raise Forbidden("Only organisers can import results. Ask an administrator of this site.")
    form = FirstImportForm(*posted(request))
    if form.is_valid():
        chosen = form.cleaned_data
        with shown_on(form):
            done = import_results(
                request.viewer,
                chosen["file"],
                chosen["slug"].lower(),
                name=chosen["name"],
                game=chosen["game"],
                is_public=chosen["is_public"],
                filename=form.filename,
            )
            messages.success(request, done.summary)
            return redirect("competition", done.competition)
    return render(request, "importing/first.html", {"form": form})


def longer_copy(request: Request, slug: str) -> HttpResponse:
    manage.settings(request.viewer, slug)  # Refuses all but its organisers.
    form = LongerCopyForm(*posted(request))
    if form.is_valid():
        with shown_on(form):
            chosen = form.cleaned_data
            done = import_results(request.viewer, chosen["file"], slug, amend=chosen["amend"], filename=form.filename)
            messages.success(request, done.summary)
            return redirect("competition", slug)
    return render(request, "importing/longer_copy.html", {"competition": header(request.viewer, slug), "form": form})
