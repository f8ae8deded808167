"""After the event: pruning, archiving and cloning."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.forms.archiving import CloneForm, PruningForm
from dashboard.forms.refusals import shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import archiving
from orchestrator.reads import archiving as reads
from orchestrator.reads.competitions import header
from orchestrator.reads.records import joined_kind_of


def page(request: Request, slug: str) -> HttpResponse:
    return _page(request, slug)


@require_POST
def set_archived(request: Request, slug: str) -> HttpResponse:
    archived = request.POST.get("archived") == "yes"
    with shown_as_message(request, "The competition is archived." if archived else "The competition is open again."):
        archiving.set_archived(request.viewer, slug, archived)
    return redirect("manage-archive", slug)


@require_POST
def pruning(request: Request, slug: str) -> HttpResponse:
    """A policy that would delete files at once says how many, and asks again."""
    form = PruningForm(request.POST)
    if not form.is_valid():
        return _page(request, slug, pruning=form)
    replays, logs = reads.due_for_pruning(request.viewer, slug, **form.cleaned_data)
    policy = "{replays_days} {logs_days}".format_map(form.cleaned_data)
    if (replays or logs) and request.POST.get("confirmed") != policy:
        return _page(request, slug, pruning=form, due={"replays": replays, "logs": logs, "policy": policy})
    with shown_as_message(request, "The policy is saved."):
        archiving.set_pruning(request.viewer, slug, **form.cleaned_data)
    return redirect("manage-archive", slug)


@require_POST
def clone(request: Request, slug: str) -> HttpResponse:
    form = CloneForm(request.POST)
    if form.is_valid():
        with shown_on(form):
            chosen = form.cleaned_data | {"new_slug": form.cleaned_data["new_slug"].lower()}
            new_slug = archiving.clone(request.viewer, slug, **chosen)
            messages.success(request, "This is the copy. Give its stages their dates.")
            return redirect("manage-stages", new_slug)
    return _page(request, slug, clone=form)


def _page(request: Request, slug: str, **changed: object) -> HttpResponse:
    current = reads.archive_settings(request.viewer, slug)
    context = {
        "competition": header(request.viewer, slug),
        "archive_settings": current,
        "may_clone": request.viewer.may_organise,
        "pruning": PruningForm(initial=asdict(current)),
        "clone": CloneForm(),
        "retired_references": reads.retired_references(request.viewer, slug),
        "records": joined_kind_of(request.viewer, slug),
    }
    return render(request, "manage/archive.html", context | changed)
