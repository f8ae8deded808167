"""Rulings: choose, see what would happen, give a reason. And their record, with its undo."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard import filters
from dashboard.forms.options import OptionsForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.forms.rulings import ReasonForm, RulingForm
from dashboard.middleware import Request
from orchestrator.commands import rulings
from orchestrator.errors import Invalid
from orchestrator.reads import rulings as reads
from orchestrator.reads import terms
from orchestrator.reads.competitions import header


def listing(request: Request, slug: str) -> HttpResponse:
    return _listing(request, slug, RulingForm(initial=request.GET.dict(), choices=reads.choices(request.viewer, slug)))


def new(request: Request, slug: str) -> HttpResponse:
    """The ruling is in the address, so that the preview and its confirmation cannot differ."""
    viewer = request.viewer
    form = RulingForm(request.GET, choices=reads.choices(request.viewer, slug))
    if form.is_valid():
        action = form.cleaned_data["action"]
        wanted = form.wanted()
        reason = ReasonForm(*posted(request))
        with shown_on(form):
            if action == "update":
                return _update(request, slug, wanted.stage, reason)
            if reason.is_valid():
                if action == "disqualify":
                    rulings.disqualify(viewer, slug, wanted.bot, reason.cleaned_data["reason"])
                else:
                    rulings.rule_on_matches(viewer, slug, action, wanted, reason.cleaned_data["reason"])
                messages.success(request, "The ruling is made.")
                return redirect("manage-rulings", slug)
            if action == "disqualify":
                preview = reads.preview_disqualification(viewer, slug, wanted.bot)
            else:
                preview = reads.preview(viewer, slug, action, wanted)
            return _preview(request, slug, preview, reason, action)
    return _listing(request, slug, form)


def _update(request: Request, slug: str, stage: int | None, reason: ReasonForm) -> HttpResponse:
    viewer = request.viewer
    keep_game = bool(request.GET.get("keep_game"))
    options = None
    if stage and request.GET.get("own_options"):
        form = OptionsForm(request.GET, settable=terms.for_stage(viewer, slug, stage))
        if not form.is_valid():
            raise Invalid(" ".join(str(message) for errors in form.errors.values() for message in errors))
        options = form.chosen()
    if not reason.is_valid():
        return _preview(request, slug, reads.preview_update(viewer, slug, stage, options, keep_game), reason, "update")
    rulings.update_terms(viewer, slug, reason.cleaned_data["reason"], stage=stage, options=options, keep_game=keep_game)
    messages.success(request, "The ruling is made.")
    return redirect("manage-rulings", slug)


def undo(request: Request, slug: str, ruling_id: str) -> HttpResponse:
    reason = ReasonForm(*posted(request))
    with shown_as_message(request):
        preview = reads.preview_undo(request.viewer, slug, ruling_id)
        if not reason.is_valid():
            return _preview(request, slug, preview, reason, "undo")
        rulings.undo_ruling(request.viewer, slug, ruling_id, reason.cleaned_data["reason"])
        messages.success(request, "The ruling is undone.")
    return redirect("manage-rulings", slug)


def _listing(request: Request, slug: str, form: RulingForm) -> HttpResponse:
    page = filters.number(request, "page") or 1
    record = reads.record(request.viewer, slug, page)
    context = {
        "competition": header(request.viewer, slug),
        "form": form,
        "record": record[: reads.PAGE],
        "page": page,
        "more": len(record) > reads.PAGE,
    }
    return render(request, "manage/rulings.html", context)


def _preview(request: Request, slug: str, preview: reads.Preview, form: ReasonForm, action: str) -> HttpResponse:
    if action == "void":
        form.fields["reason"].help_text = "It goes on record, and on the page of each match that is voided."
    context = {"competition": header(request.viewer, slug), "preview": preview, "form": form, "action": action}
    return render(request, "manage/ruling_preview.html", context)
