"""An organiser's page of extensions and late policies."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.forms.extensions import ExtensionForm, LatePolicyForm
from dashboard.forms.refusals import shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import extensions
from orchestrator.reads import extensions as reads
from orchestrator.reads.competitions import header


def listing(request: Request, slug: str) -> HttpResponse:
    """Each stage has two forms. The button's name says which was sent, and its value for which stage."""
    viewer = request.viewer
    candidates = reads.candidates(viewer, slug)
    sections = []
    for stage in reads.leniencies(viewer, slug):
        sent = {name: request.POST for name in ("grant", "policy") if request.POST.get(name) == str(stage.number)}
        ids = f"stage{stage.number}_%s"
        grant = ExtensionForm(sent.get("grant"), candidates=candidates, auto_id=ids)
        initial = {"days": stage.late_days, "penalty": f"{stage.late_penalty:g}"}
        policy = LatePolicyForm(sent.get("policy"), initial=initial, auto_id=ids)
        if grant.is_valid():
            with shown_on(grant):
                extensions.grant_extension(viewer, slug, stage.number, **grant.arguments())
                messages.success(request, "The extension is given. They see their new deadline on Enter.")
                return redirect("manage-extensions", slug)
        if policy.is_valid():
            with shown_on(policy):
                extensions.set_late_policy(viewer, slug, stage.number, **policy.cleaned_data)
                messages.success(request, "The late policy is saved.")
                return redirect("manage-extensions", slug)
        sections.append((stage, grant, policy))
    return render(request, "course/extensions.html", {"competition": header(viewer, slug), "sections": sections})


@require_POST
def revoke(request: Request, slug: str, extension_id: str) -> HttpResponse:
    with shown_as_message(request, "The extension is taken back."):
        extensions.revoke_extension(request.viewer, slug, extension_id)
    return redirect("manage-extensions", slug)
