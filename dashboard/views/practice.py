"""A bot's practice matches and strength tests."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.charts import Line, line_chart
from dashboard.forms.practice import PracticeForm, StrengthForm
from dashboard.forms.refusals import posted, shown_on
from dashboard.live.pages import live
from dashboard.middleware import Request
from orchestrator.commands.practice import start_practice
from orchestrator.commands.strength import start_test, stop_test
from orchestrator.errors import Forbidden, NotFound
from orchestrator.reads import practice, strength
from orchestrator.reads.bots import BotDetail, bot_detail
from orchestrator.stats.sprt import MAX_ELO, THRESHOLD, Bounds

PAGE = 25
GREEN, RED, BLUE = 150, 25, 255


@live
def practice_page(request: Request, bot_id: str) -> HttpResponse:
    viewer, detail = request.viewer, _kept(request, bot_id)
    choices = practice.choices(viewer, bot_id)
    form = PracticeForm(*posted(request), detail=detail, choices=choices, initial=request.GET.dict())
    if form.is_valid():
        with shown_on(form):
            asked = form.cleaned_data
            terms: dict[str, Any] = {name: asked.get(name) for name in ("version", "seats", "seed", "matches")}
            made = start_practice(
                viewer, bot_id, [asked["opponent"], *asked.get("others", [])], game_map=asked["map"], **terms
            )
            return redirect("match", made[0]) if len(made) == 1 else redirect("bot-practice", bot_id)
    lines = practice.practice_matches(viewer, bot_id, PAGE + 1, request.GET.get("before", ""))
    context = {"detail": detail, "form": form, "choices": choices, "self_play": practice.self_play(viewer, bot_id)}
    older = lines[PAGE - 1].id if len(lines) > PAGE else ""
    return render(request, "practice/matches.html", context | {"matches": lines[:PAGE], "older": older})


@live
def tests_page(request: Request, bot_id: str) -> HttpResponse:
    viewer, detail = request.viewer, _kept(request, bot_id)
    choices = practice.choices(viewer, bot_id)
    form = StrengthForm(*posted(request), detail=detail, choices=choices)
    if form.is_valid():
        with shown_on(form):
            asked = form.cleaned_data
            terms = {"version": asked["version"], "bounds": Bounds(0, asked["elo1"]), "max_games": asked["max_games"]}
            return redirect("bot-test", bot_id, start_test(viewer, bot_id, asked["opponent"], **terms))
    tests = strength.strength_tests(viewer, bot_id, PAGE + 1, request.GET.get("before", ""))
    context = {"detail": detail, "form": form, "choices": choices, "tests": tests[:PAGE]}
    return render(request, "practice/tests.html", context | {"older": tests[PAGE - 1].id if len(tests) > PAGE else ""})


@live
def test_page(request: Request, bot_id: str, test_id: str) -> HttpResponse:
    detail, report = _kept(request, bot_id), strength.report(request.viewer, test_id)
    if report.test.new.bot_id != bot_id:
        raise NotFound
    trail = [0.0, *(round(llr, 2) for llr in report.trail)]
    lines = [
        Line("evidence", "Evidence so far", BLUE, trail),
        Line("stronger", "Stronger, above this", GREEN, [round(THRESHOLD, 2)] * len(trail)),
        Line("not-stronger", "Not stronger, below this", RED, [round(-THRESHOLD, 2)] * len(trail)),
    ]
    context = {
        "detail": detail,
        "report": report,
        "test": report.test,
        "threshold": THRESHOLD,
        "interval": [_elo(end) for end in report.elo_interval],
        "elo": _elo(report.elo),
        "chart": line_chart(list(range(0, 2 * len(trail), 2)), lines, "Games", "Log-likelihood ratio"),
    }
    return render(request, "practice/test.html", context)


@require_POST
def stop(request: Request, bot_id: str, test_id: str) -> HttpResponse:
    stop_test(request.viewer, test_id)
    return redirect("bot-test", bot_id, test_id)


def _kept(request: Request, bot_id: str) -> BotDetail:
    detail = bot_detail(request.viewer, bot_id)
    if not detail.keeps:
        raise Forbidden(f"Only the owners of {detail.bot.name} and its organisers can see how it practises.")
    return detail


def _elo(elo: float) -> str:
    text = f"{round(elo):+}" if abs(elo) < MAX_ELO else "+∞" if elo > 0 else "-∞"
    return text.replace("-", "−")
