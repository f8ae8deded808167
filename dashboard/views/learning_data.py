"""A bot's learning files: what it starts with, and each round's snapshot."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.downloads import attachment
from dashboard.forms.bots import StartingDataForm
from dashboard.forms.refusals import posted, shown_as_message, shown_on
from dashboard.middleware import Request
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.errors import NotFound
from orchestrator.reads import bots, entering, learning
from orchestrator.reads.learning import Place


def starting_data(request: Request, bot_id: str) -> HttpResponse:
    context = _browsing(request, Place(bot_id))
    form = StartingDataForm(*posted(request), limits=bots.upload_limits(request.viewer, bot_id))
    if form.is_valid():
        with shown_on(form, "files"):
            wrapper = set_starting_data(request.viewer, bot_id, form.cleaned_data["files"])
            messages.success(request, _saved(request, bot_id, wrapper))
            return redirect("bot-learning", bot_id)
    return render(request, "bots/starting_data.html", context | {"form": form})


@require_POST
def clear(request: Request, bot_id: str) -> HttpResponse:
    with shown_as_message(request, "The starting data is removed."):
        set_starting_data(request.viewer, bot_id, [])
    return redirect("bot-learning", bot_id)


def snapshot(request: Request, bot_id: str, slug: str, stage: int) -> HttpResponse:
    context = _browsing(request, Place(bot_id, slug, stage, _round(request)))
    history = next((each for each in context["histories"] if (each.competition, each.stage) == (slug, stage)), None)
    if history is None:
        raise NotFound
    shown = context["folder"].round
    context |= {
        "history": history,
        "earlier": max((number for number in history.rounds if number < shown), default=None),
        "later": min((number for number in history.rounds if number > shown), default=None),
    }
    return render(request, "bots/snapshot.html", context)


def download(request: Request, bot_id: str, slug: str = "", stage: int = 1) -> HttpResponse:
    """One file, or else all of them as a zip."""
    place = Place(bot_id, slug, stage, _round(request))
    path = request.GET.get("file")
    if path:
        return attachment(learning.file(request.viewer, place, path))
    return attachment(learning.archive(request.viewer, place, by_round_played=True))


def _saved(request: Request, bot_id: str, wrapper: str) -> str:
    sentences = ["The starting data is saved."]
    if wrapper:
        sentences.append(f"The zip held one folder, {wrapper}, so its contents go straight into read/.")
    if ladders := entering.running_ladders(request.viewer, bot_id):
        names = " and ".join(ladder.name for ladder in ladders)
        sentences.append(f"On the ladder of {names} it arrives with the next round.")
        sentences.append("Other stages that have started keep what they had.")
    else:
        sentences.append("Stages that have started keep what they had.")
    return " ".join(sentences)


def _browsing(request: Request, place: Place) -> dict[str, Any]:
    viewer = request.viewer
    folder = learning.folder(request.viewer, place)
    paths = [file.path for file in folder.files]
    # The file that was being looked at may not exist yet in an earlier round.
    path = request.GET.get("file") if request.GET.get("file") in paths else next(iter(paths), None)
    return {
        "detail": bots.bot_detail(viewer, place.bot),
        "histories": learning.histories(viewer, place.bot),
        "folder": folder,
        "preview": learning.preview(viewer, place, path) if path else None,
    }


def _round(request: Request) -> int | None:
    asked = request.GET.get("round", "")
    if asked and not (asked.isdecimal() and len(asked) < 10):
        raise NotFound
    return int(asked) if asked else None
