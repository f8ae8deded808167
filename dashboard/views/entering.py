"""A competition from an entrant's side: its rules, joining, and entering bots."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.forms.bots import NewBotForm
from dashboard.forms.refusals import posted, show_refusal, shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands import entering, membership
from orchestrator.errors import Invalid
from orchestrator.reads import kits
from orchestrator.reads.accounts import own_teams
from orchestrator.reads.bots import upload_limits
from orchestrator.reads.competitions import header
from orchestrator.reads.entering import entry_overview, invitation
from orchestrator.reads.rules import rules as rules_of


def rules(request: Request, slug: str) -> HttpResponse:
    context = {
        "competition": header(request.viewer, slug),
        "rules": rules_of(request.viewer, slug),
        "languages": kits.language_offers(),
    }
    return render(request, "entering/rules.html", context)


def own_entries(request: Request, slug: str) -> HttpResponse:
    viewer = request.viewer
    competition = header(viewer, slug)
    teams = own_teams(viewer) if viewer.user_id else []
    form = NewBotForm(*posted(request), limits=upload_limits(viewer, competition=slug), teams=teams)
    if form.is_valid():
        with shown_on(form):
            filename, content = form.cleaned_data["file"]
            team = form.cleaned_data.get("team", "")
            receipt = entering.upload_and_enter(viewer, slug, form.cleaned_data["name"], filename, content, team)
            messages.success(
                request, f"Your bot is entered in {competition.name}. It plays once it has passed its trial."
            )
            return redirect("bot", receipt.bot)
    context = {
        "competition": competition,
        "overview": entry_overview(viewer, slug),
        "form": form,
        "game": kits.kit_of(request.viewer, slug),
    }
    return render(request, "entering/own_entries.html", context)


@require_POST
def enter_bot(request: Request, slug: str, bot_id: str) -> HttpResponse:
    with shown_as_message(request, "Your bot is entered."):
        entering.enter_bot(request.viewer, slug, bot_id)
    return redirect("enter", slug)


@require_POST
def withdraw_bot(request: Request, slug: str, bot_id: str) -> HttpResponse:
    with shown_as_message(request, "Your bot is withdrawn."):
        entering.withdraw_bot(request.viewer, slug, bot_id)
    return redirect("enter", slug)


def join(request: Request, slug: str) -> HttpResponse:
    """The page behind an invitation link. Opening it changes nothing."""
    code = request.POST.get("code", request.GET.get("code", ""))
    try:
        if request.method != "POST":
            context = {"invitation": invitation(request.viewer, slug, code), "code": code}
            return render(request, "entering/join.html", context)
        membership.join(request.viewer, slug, code)
    except Invalid as error:
        header(request.viewer, slug)  # With no page to go back to, a closed private competition is simply not found.
        show_refusal(request, error)
    else:
        messages.success(request, "You have joined. Now enter a bot.")
    return redirect("enter", slug)
