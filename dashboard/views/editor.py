"""The editor in the browser. Its script reads and writes files as JSON, and fetches the latest try as HTML."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from dashboard.downloads import attachment
from dashboard.forms.editor import FileChange, OpenForm, RevisionForm, SinceForm, SubmitForm, TryRequest
from dashboard.forms.refusals import shown_as_message
from dashboard.middleware import Request
from dashboard.views.games import game_choice
from games.errors import InputError
from orchestrator.access import signed_in
from orchestrator.commands import editor as commands
from orchestrator.errors import Conflict, Forbidden, Invalid, NotFound, TooMany
from orchestrator.reads import editor as reads
from orchestrator.reads import kits, match_details
from orchestrator.reads.accounts import own_teams
from orchestrator.reads.competitions import header

STATUSES = {Conflict: 409, TooMany: 429}
UNREADABLE = "The editor sent something that the site cannot read. Reload the page."


def start(request: Request) -> HttpResponse:
    viewer = request.viewer
    signed_in(viewer)
    game, context = game_choice(request)
    slug = request.GET.get("competition", "")
    if slug:
        game = kits.kit_of(viewer, slug) or game
        context = {"game": game, "meant_for": header(viewer, slug)}
    if request.method == "POST":
        with shown_as_message(request):
            return redirect("editor", commands.open_starter(viewer, game.slug, request.POST.get("language", ""), slug))
        return redirect(request.get_full_path())
    on_offer = kits.languages_on_offer()
    context["drafts"] = reads.own_drafts(viewer)
    context["lacking"] = [language for language in game.starters if game.any_language and language not in on_offer]
    return render(request, "editor/start.html", context)


@require_POST
def open_version(request: Request, bot_id: str) -> HttpResponse:
    with shown_as_message(request):
        asked = _cleaned(OpenForm, request.POST)
        draft_id = commands.open_version(request.viewer, bot_id, **asked)
        line = reads.draft_detail(request.viewer, draft_id).line
        if asked["number"] not in (None, line.base):
            messages.warning(
                request,
                f"Version {asked['number']} was not opened, since this draft has changes that were never submitted. "
                "Submit or discard it first.",
            )
        return redirect("editor", draft_id)
    return redirect("bot", bot_id)


@never_cache
def page(request: Request, draft_id: str) -> HttpResponse:
    draft = reads.draft_detail(request.viewer, draft_id)
    return render(request, "editor/page.html", {"draft": draft, "teams": own_teams(request.viewer)})


@never_cache
def files(request: Request, draft_id: str) -> HttpResponse:
    """Every answer, even a refusal, says how the draft now stands."""
    viewer = request.viewer
    since = _cleaned(SinceForm, request.GET)["since"] or 0

    def change() -> dict[str, Any]:
        if request.method != "POST":
            return {}
        asked = FileChange.model_validate_json(_json_in(request))
        if asked.action == "save":
            return {"path": commands.save_file(viewer, draft_id, asked.path, asked.text, asked.revision)}
        if asked.action == "rename":
            return {"path": commands.rename_file(viewer, draft_id, asked.path, asked.new_path, asked.revision)}
        commands.delete_file(viewer, draft_id, asked.path, asked.revision)
        return {}

    status, answer = _outcome(change)
    return JsonResponse(answer | {"state": asdict(reads.draft_state(viewer, draft_id, since))}, status=status)


@never_cache
def latest_try(request: Request, draft_id: str) -> HttpResponse:
    viewer = request.viewer
    tried = reads.latest_try(viewer, draft_id)

    def begin() -> dict[str, Any]:
        asked = TryRequest.model_validate_json(_json_in(request))
        return {"match": commands.try_draft(viewer, draft_id, asked.opponent, asked.map)}

    if request.method == "POST":
        status, answer = _outcome(begin)
        return JsonResponse(answer, status=status)
    context: dict[str, Any] = {"tried": tried}
    if tried:
        match = match_details.match_detail(viewer, tried.match_id)
        names = [_seat_name(seat, tried) for seat in match.seats]
        seats = [replace(seat, name=names[seat.position]) for seat in match.seats]
        logs = match_details.private_logs(viewer, match.id)
        context |= {
            "match": replace(match, seats=seats),
            "seat_names": json.dumps(names),
            "has_drawings": any(log.packed_drawings for log in logs),
            "logs": [replace(log, name=names[log.position]) for log in logs],
        }
    return render(request, "editor/try.html", context)


def _seat_name(seat: match_details.SeatDetail, tried: reads.Try) -> str:
    """A draft plays under its bot's name, so a version of that bot needs its number."""
    return f"{seat.name} v{seat.version}" if seat.bot_id == tried.bot_id else seat.name


@require_POST
def submit(request: Request, draft_id: str) -> HttpResponse:
    reads.draft_detail(request.viewer, draft_id)
    with shown_as_message(request):
        asked = _cleaned(SubmitForm, request.POST)
        asked["latest"] = asked["latest"] or 0
        receipt = commands.submit_draft(request.viewer, draft_id, **asked)
        entered = ", and the bot is entered" if asked["enter"] else ""
        messages.success(request, f"The draft is submitted as version {receipt.number}{entered}.")
        return redirect("bot", receipt.bot)
    return redirect("editor", draft_id)


@require_POST
def discard(request: Request, draft_id: str) -> HttpResponse:
    line = reads.draft_detail(request.viewer, draft_id).line
    with shown_as_message(request, "The draft is discarded."):
        commands.discard_draft(request.viewer, draft_id, **_cleaned(RevisionForm, request.POST))
        return redirect("bot", line.bot_id) if line.bot_id else redirect("bots")
    return redirect("editor", draft_id)


def download(request: Request, draft_id: str) -> HttpResponse:
    return attachment(reads.packed(request.viewer, draft_id))


def _cleaned(kind: type[Form], data: QueryDict) -> dict[str, Any]:
    form = kind(data)
    if not form.is_valid():
        raise Invalid(UNREADABLE)
    return form.cleaned_data


def _json_in(request: Request) -> bytes:
    if request.content_type != "application/json":
        raise Invalid(UNREADABLE)
    return request.body


def _outcome(act: Callable[[], dict[str, Any]]) -> tuple[int, dict[str, Any]]:
    try:
        return 200, act()
    except (NotFound, Forbidden):
        raise
    except ValidationError:
        return 400, {"error": UNREADABLE}
    except InputError as error:
        return STATUSES.get(type(error), 400), {"error": str(error)}
