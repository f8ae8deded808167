"""Everyone's results as one spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

from django.http import StreamingHttpResponse
from django.views.decorators.http import require_safe

from dashboard.analysis import pages
from dashboard.analysis.tables import Column, Table, Value
from dashboard.middleware import Request
from orchestrator.reads.marks import Mark, Result, mark_sheet

Figure = Callable[[Result], Value]

FIGURES: dict[str, Figure] = {
    "place": lambda result: result.place,
    "score %": lambda result: None if (score := result.standing.totals.score) is None else 100 * score,
    "games": lambda result: result.standing.totals.games,
    "version": lambda result: result.standing.player.version,
}


@require_safe
def download(request: Request, slug: str) -> StreamingHttpResponse:
    sheet = mark_sheet(request.viewer, slug)
    columns: list[Column[Mark]] = [
        Column(title, attrgetter(title.lower()))
        for title in ("Username", "Organisation", "Team", "Bot", "Status", "Note")
    ]
    for index, stage in enumerate(sheet.stages):
        results = [result for mark in sheet.marks if (result := mark.results[index])]
        for figure, find in (FIGURES | _of_format(results)).items():
            columns.append(_column(index, f"{stage}: {figure}", find))
    return pages.download(slug, "marks", Table("marks", "Marks", columns, sheet.marks).csv())


def _of_format(results: Sequence[Result]) -> dict[str, Figure]:
    """What only a solo, Swiss or gauntlet stage has."""
    figures: dict[str, Figure] = {}
    if any(result.standing.mean_score is not None for result in results):
        figures["mean score"] = attrgetter("standing.mean_score")
    if any(result.standing.swiss for result in results):
        figures["points"] = attrgetter("standing.swiss.points")
    for handle in results[0].standing.against if results else ():
        figures[f"score % against {handle}"] = partial(_against, handle)
    return figures


def _against(handle: str, result: Result) -> Value:
    return None if (score := result.standing.against[handle].score) is None else 100 * score


def _column(index: int, title: str, find: Figure) -> Column[Mark]:
    def value(mark: Mark) -> Value:
        return find(result) if (result := mark.results[index]) else None

    return Column(f"{index + 1}. {title}", value)
