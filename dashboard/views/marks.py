"""Everyone's results as one spreadsheet."""

from collections.abc import Callable
from operator import attrgetter

from django.http import StreamingHttpResponse
from django.views.decorators.http import require_safe

from dashboard.analysis import pages
from dashboard.analysis.tables import Column, Table, Value
from dashboard.middleware import Request
from orchestrator.reads.marks import Mark, Result, mark_sheet

FIGURES: dict[str, Callable[[Result], Value]] = {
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
    columns += [_column(index, stage, figure) for index, stage in enumerate(sheet.stages) for figure in FIGURES]
    return pages.download(slug, "marks", Table("marks", "Marks", columns, sheet.marks).csv())


def _column(index: int, stage: str, figure: str) -> Column[Mark]:
    def value(mark: Mark) -> Value:
        return FIGURES[figure](result) if (result := mark.results[index]) else None

    return Column(f"{index + 1}. {stage}: {figure}", value)
