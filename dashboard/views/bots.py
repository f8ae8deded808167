"""A bot's own pages: uploading, following a build, its versions and its settings."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.downloads import attachment
from dashboard.forms.bots import BotSettingsForm, NewBotForm, UploadForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.live.pages import live
from dashboard.middleware import Request
from dashboard.views.games import game_choice
from orchestrator.access import Viewer
from orchestrator.commands import bot_settings
from orchestrator.commands.bots import create_bot, upload_version
from orchestrator.errors import Forbidden
from orchestrator.reads import bots as reads
from orchestrator.reads import entering, learning, match_details
from orchestrator.reads.accounts import own_teams
from orchestrator.reads.editor import own_drafts


def own_bots(request: Request) -> HttpResponse:
    context = {"bots": reads.own_bots(request.viewer), "drafts": own_drafts(request.viewer)}
    return render(request, "bots/list.html", context)


def new_bot(request: Request) -> HttpResponse:
    viewer = request.viewer
    game, choice = game_choice(request)
    form = NewBotForm(*posted(request), limits=reads.upload_limits(viewer, game=game.slug), teams=own_teams(viewer))
    if form.is_valid():
        with shown_on(form):
            filename, content = form.cleaned_data["file"]
            team = form.cleaned_data.get("team", "")
            receipt = create_bot(viewer, game.slug, form.cleaned_data["name"], filename, content, team=team)
            return redirect("bot", receipt.bot)
    return render(request, "bots/new.html", {"form": form, **choice})


@live
def bot(request: Request, bot_id: str) -> HttpResponse:
    viewer = request.viewer
    detail = reads.bot_detail(viewer, bot_id)
    form = UploadForm(*posted(request), limits=reads.upload_limits(viewer, bot_id))
    if form.is_valid():
        with shown_on(form):
            upload_version(viewer, bot_id, *form.cleaned_data["file"])
            return redirect("bot", bot_id)
    context: dict[str, Any] = {"detail": detail, "form": form}
    if detail.keeps and detail.versions:
        context |= _following(viewer, bot_id, detail.last_chosen or detail.versions[0].number)
        context["learning_problems"] = [found for found in learning.histories(viewer, bot_id) if found.problem_count]
    if detail.takes_uploads:
        context["openings"] = entering.openings(viewer, detail.bot)
    return render(request, "bots/overview.html", context)


@live
def versions(request: Request, bot_id: str) -> HttpResponse:
    detail = reads.bot_detail(request.viewer, bot_id)
    if not detail.versions:
        raise Forbidden(f"Only the owners of {detail.bot.name} and its organisers can see its versions.")
    return render(request, "bots/versions.html", {"detail": detail})


@live
def version(request: Request, bot_id: str, number: int) -> HttpResponse:
    context = {"detail": reads.bot_detail(request.viewer, bot_id), **_following(request.viewer, bot_id, number)}
    return render(request, "bots/version.html", context)


def source(request: Request, bot_id: str, number: int) -> HttpResponse:
    return attachment(reads.source(request.viewer, bot_id, number))


@require_POST
def select_version(request: Request, bot_id: str, number: int) -> HttpResponse:
    with shown_as_message(request, f"Version {number} plays from now on, wherever no other is already pinned."):
        bot_settings.select_version(request.viewer, bot_id, number)
    return redirect("bot-versions", bot_id)


def settings(request: Request, bot_id: str) -> HttpResponse:
    detail = reads.bot_detail(request.viewer, bot_id)
    bot = detail.bot
    if not detail.may_change:
        raise Forbidden(f"Only an owner of {bot.name} can change it.")
    teams = own_teams(request.viewer)
    if bot.team_id not in ["", *(team.id for team in teams)]:
        teams = []  # An administrator from outside the team, who should not take the bot away by saving.
    initial = {"name": bot.name, "description": bot.description, "is_public": bot.is_public, "team": bot.team_id}
    form = BotSettingsForm(*posted(request), teams=teams, initial=initial)
    if form.is_valid():
        with shown_on(form):
            form.cleaned_data.setdefault("team", bot.team_id)
            bot_settings.change_bot(request.viewer, bot_id, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("bot-settings", bot_id)
    return render(request, "bots/settings.html", {"detail": detail, "form": form})


@require_POST
def retire(request: Request, bot_id: str) -> HttpResponse:
    with shown_as_message(request, "The bot is retired. It will not be scheduled again."):
        bot_settings.retire_bot(request.viewer, bot_id)
    return redirect("bot", bot_id)


def _following(viewer: Viewer, bot_id: str, number: int) -> dict[str, Any]:
    """What bots/build.html shows of one version."""
    build = reads.build(viewer, bot_id, number)
    if not build.trial:
        return {"build": build}
    logs = [log for log in match_details.private_logs(viewer, build.trial) if log.position == 0]
    return {
        "build": build,
        "match": match_details.match_detail(viewer, build.trial),
        "log": next(iter(logs), None),
        "has_drawings": any(log.packed_drawings for log in logs),
    }
