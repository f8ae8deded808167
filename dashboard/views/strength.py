"""A bot's strength tests."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboard.charts import Line, line_chart
from dashboard.forms.options import OptionsForm
from dashboard.forms.refusals import posted, shown_on
from dashboard.forms.strength import StrengthForm
from dashboard.live.pages import live
from dashboard.middleware import Request
from dashboard.views.practice import PAGE, readable_bot
from orchestrator.commands.strength import start_test, stop_test
from orchestrator.errors import NotFound
from orchestrator.reads import practice, strength
from orchestrator.reads.terms import for_practice
from orchestrator.stats.sprt import MAX_ELO, THRESHOLD, Bounds

GREEN = 150
RED = 25
BLUE = 255


@live
def tests_page(request: Request, bot_id: str) -> HttpResponse:
    viewer = request.viewer
    detail = readable_bot(request, bot_id)
    choices = practice.choices(viewer, bot_id)
    form = StrengthForm(*posted(request), viewer=viewer, detail=detail, choices=choices)
    options = OptionsForm(*posted(request), settable=for_practice(viewer, bot_id))
    if form.is_valid() and options.is_valid():
        with shown_on(form):
            asked = form.cleaned_data
            terms = {"version": asked["version"], "bounds": Bounds(0, asked["elo1"]), "max_games": asked["max_games"]}
            return redirect(
                "bot-test", bot_id, start_test(viewer, bot_id, asked["opponent"], options=options.chosen(), **terms)
            )
    tests = strength.strength_tests(viewer, bot_id, PAGE + 1, request.GET.get("before", ""))
    context = {"detail": detail, "form": form, "choices": choices, "tests": tests[:PAGE], "options": options}
    older = tests[PAGE - 1].id if len(tests) > PAGE else ""
    return render(request, "strength/tests.html", context | {"older": older})


@live
def test_page(request: Request, bot_id: str, test_id: str) -> HttpResponse:
    detail = readable_bot(request, bot_id)
    report = strength.report(request.viewer, test_id)
    if report.test.new.bot_id != bot_id:
        raise NotFound
    trail = [0.0, *(round(llr, 2) for llr in report.trail)]
    lines = [
        Line("evidence", "Evidence", BLUE, trail),
        Line("stronger", "Stronger", GREEN, [round(THRESHOLD, 2)] * len(trail)),
        Line("not-stronger", "Not stronger", RED, [round(-THRESHOLD, 2)] * len(trail)),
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
    return render(request, "strength/test.html", context)


@require_POST
def stop(request: Request, bot_id: str, test_id: str) -> HttpResponse:
    stop_test(request.viewer, test_id)
    return redirect("bot-test", bot_id, test_id)


def _elo(elo: float) -> str:
    if abs(elo) < MAX_ELO:
        return f"{round(elo):+}".replace("-", "−")
    return "+∞" if elo > 0 else "−∞"
