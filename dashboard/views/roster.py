"""An organiser's lists of a competition's bots and people."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboard import filters
from dashboard.forms.competitions import MembersForm, OrganiserForm
from dashboard.forms.refusals import shown_as_message, shown_on
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.commands import entering, membership
from orchestrator.reads import manage as reads
from orchestrator.reads.competitions import header


@live
def bots(request: Request, slug: str) -> HttpResponse:
    roster = reads.searched_roster(request.viewer, slug, filters.search(request))
    context = {
        "roster": roster,
        "page": filters.page(request, roster.entrants),
        "settings": reads.settings(request.viewer, slug),
        "competition": header(request.viewer, slug),
    }
    return render(request, "manage/bots.html", context)


@require_POST
def add_house_bot(request: Request, slug: str) -> HttpResponse:
    name = request.POST.get("name", "")
    with shown_as_message(request, f"{name} is entered. It plays but cannot win."):
        entering.add_house_bot(request.viewer, slug, name)
    return redirect("manage-bots", slug)


@require_POST
def carry_over(request: Request, slug: str) -> HttpResponse:
    with shown_as_message(request, "The bot is carried over. It plays but cannot win."):
        entering.carry_over(request.viewer, slug, request.POST.get("bot", ""))
    return redirect("manage-bots", slug)


@require_POST
def set_eligible(request: Request, slug: str, bot_id: str) -> HttpResponse:
    eligible = request.POST.get("eligible") == "yes"
    with shown_as_message(request, "The bot may now win." if eligible else "The bot plays, but cannot win."):
        entering.set_eligible(request.viewer, slug, bot_id, eligible)
    return _back_to(request, "manage-bots", slug)


@require_POST
def remove_bot(request: Request, slug: str, bot_id: str) -> HttpResponse:
    reads.settings(request.viewer, slug)
    with shown_as_message(request, "The bot is withdrawn."):
        entering.withdraw_bot(request.viewer, slug, bot_id)
    return _back_to(request, "manage-bots", slug)


def people(request: Request, slug: str) -> HttpResponse:
    viewer = request.viewer
    everyone = reads.searched_people(viewer, slug, filters.search(request))
    members = MembersForm(request.POST if "usernames" in request.POST else None)
    organiser = OrganiserForm(request.POST if "organiser" in request.POST else None)
    if members.is_valid():
        with shown_on(members, "usernames"):
            membership.add_members(viewer, slug, members.cleaned_data["usernames"])
            messages.success(request, "They can now see the competition and enter bots.")
            return redirect("manage-people", slug)
    if organiser.is_valid():
        with shown_on(organiser, "organiser"):
            membership.add_organiser(viewer, slug, organiser.cleaned_data["organiser"])
            messages.success(request, "They now organise this competition with you.")
            return redirect("manage-people", slug)
    page = filters.page(request, everyone.members)
    context = {
        "competition": header(viewer, slug),
        "people": replace(everyone, members=list(page)),
        "page": page,
        "members": members,
        "organiser": organiser,
    }
    return render(request, "manage/people.html", context)


@require_POST
def remove_member(request: Request, slug: str) -> HttpResponse:
    username = request.POST.get("username", "")
    with shown_as_message(request, f"{username} is removed, and their own bots are withdrawn."):
        membership.remove_member(request.viewer, slug, username)
    return _back_to(request, "manage-people", slug)


@require_POST
def remove_organiser(request: Request, slug: str) -> HttpResponse:
    username = request.POST.get("username", "")
    with shown_as_message(request, f"{username} no longer organises this competition."):
        membership.remove_organiser(request.viewer, slug, username)
        if username == request.user.get_username() and not request.viewer.is_admin:
            return redirect("home")
    return redirect("manage-people", slug)


@require_POST
def renew_join_code(request: Request, slug: str) -> HttpResponse:
    with shown_as_message(request, "There is a new join code. The old code and link no longer work."):
        membership.renew_join_code(request.viewer, slug)
    return redirect("manage", slug)


def _back_to(request: Request, route: str, slug: str) -> HttpResponse:
    """With the page and the search that the form was sent from."""
    return redirect(reverse(route, args=[slug], query=request.GET))
