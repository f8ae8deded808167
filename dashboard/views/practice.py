"""A bot's practice matches."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard.forms.options import OptionsForm
from dashboard.forms.practice import PracticeForm
from dashboard.forms.refusals import posted, shown_on
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.commands.practice import start_practice
from orchestrator.errors import Forbidden
from orchestrator.reads import practice
from orchestrator.reads.bots import BotDetail, bot_detail
from orchestrator.reads.editor import draft_played_by
from orchestrator.reads.terms import for_practice

PAGE = 25


@live
def practice_page(request: Request, bot_id: str) -> HttpResponse:
    viewer = request.viewer
    # A try is a practice match, so its page leads back here.
    if draft_id := draft_played_by(viewer, bot_id):
        return redirect("editor", draft_id)
    detail = readable_bot(request, bot_id)
    choices = practice.choices(viewer, bot_id)
    form = PracticeForm(*posted(request), viewer=viewer, detail=detail, choices=choices, initial=request.GET.dict())
    options = OptionsForm(*posted(request), settable=for_practice(viewer, bot_id))
    if form.is_valid() and options.is_valid():
        with shown_on(form):
            asked = form.cleaned_data
            terms: dict[str, Any] = {name: asked.get(name) for name in ("version", "seats", "seed", "matches")}
            made = start_practice(
                viewer,
                bot_id,
                [asked.get("opponent", "self"), *asked.get("others", [])],
                game_map=asked["map"],
                options=options.chosen(),
                **terms,
            )
            return redirect("match", made[0]) if len(made) == 1 else redirect("bot-practice", bot_id)
    lines = practice.practice_matches(viewer, bot_id, PAGE + 1, request.GET.get("before", ""))
    context = {"detail": detail, "form": form, "choices": choices, "self_play": practice.self_play(viewer, bot_id)}
    older = lines[PAGE - 1].id if len(lines) > PAGE else ""
    return render(
        request, "practice/matches.html", context | {"matches": lines[:PAGE], "older": older, "options": options}
    )


def readable_bot(request: Request, bot_id: str) -> BotDetail:
    detail = bot_detail(request.viewer, bot_id)
    if not detail.keeps:
        raise Forbidden(f"Only the owners of {detail.bot.name} and its organisers can see how it practises.")
    return detail
