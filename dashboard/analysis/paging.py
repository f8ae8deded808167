"""Which of a stage's bots a page shows: those that fit its filters, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.paginator import Paginator

from dashboard import filters
from dashboard.analysis.standings import ABOUT, about
from dashboard.filters import Control
from dashboard.middleware import Request
from orchestrator.reads import groups, students
from orchestrator.reads.competitions import Scope
from orchestrator.reads.standings import Standing

ROWS = 50
GROUP = 32
"""Bots in a crosstable or a chart."""


@dataclass(frozen=True)
class Shown:
    """See templates/analysis/bots_pager.html."""

    rows: Sequence[Standing]
    total: int
    first: int = 1
    number: int = 1
    pages: int = 1
    parameter: str = "page"
    around: str = ""
    """The handle of the bot that is picked out."""
    own: str = ""
    own_page: int | None = None
    """The viewer's bot, and where it is. They are personal, and belong outside live regions."""

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1

    @property
    def handles(self) -> list[str]:
        return [row.player.handle for row in self.rows]


def page_of(request: Request, scope: Scope, rows: Sequence[Standing], size: int, parameter: str = "page") -> Shown:
    """The page that was asked for, or else the one with the bot `around`, or the viewer's own. A CSV has all rows."""
    paginator = Paginator(rows, size, orphans=size // 2)
    if "csv" in request.GET or paginator.num_pages == 1:
        return Shown(list(rows), len(rows))

    def page_with(handle: str) -> int | None:
        place = groups.place_of(scope, rows, handle) if handle else None
        return None if place is None else min(place // size + 1, paginator.num_pages)

    own = groups.own_handle(scope, rows)
    own_page = page_with(own)
    around = request.GET.get("around", "")
    number = filters.number(request, parameter) or page_with(around)
    if number is None and own_page and own_page > 1 and not request.GET.get("sort"):
        number = own_page
        _put_in_address(request, parameter, number)
    page = paginator.get_page(number)
    return Shown(
        rows=list(page),
        total=len(rows),
        first=page.start_index(),
        number=page.number,
        pages=paginator.num_pages,
        parameter=parameter,
        around=around or own,
        own=own,
        own_page=own_page,
    )


def is_paged(rows: Sequence[Standing], size: int) -> bool:
    return len(rows) > size + size // 2


def search_box(request: Request, rows: Sequence[Standing], size: int) -> list[Control]:
    """For a table too long to take in."""
    if is_paged(rows, size) or request.GET.get("q"):
        return [filters.text_box(request, "q", "Find", "Bot or author")]
    return []


def searched(request: Request, scope: Scope, rows: Sequence[Standing]) -> Sequence[Standing]:
    return groups.matching(scope, rows, request.GET.get("q", ""))


def narrowed(
    request: Request, scope: Scope, rows: Sequence[Standing], size: int
) -> tuple[Sequence[Standing], list[Control]]:
    """Filtering leaves the ranks as they are among all bots."""
    facts = {name: request.GET[name] for name in ABOUT if request.GET.get(name)}
    kept = groups.matching(scope, rows, request.GET.get("q", ""), facts)
    controls = search_box(request, rows, size)
    for name in ABOUT:
        # In a large stage the lists would be too long, and the search finds the same.
        values = {} if scope.is_large else {getattr(row.player, name): about(row.player, name) for row in rows}
        if name in facts or len(values) > 1:
            options = [(value, values[value]) for value in sorted(values, key=str.casefold) if value]
            controls.append(filters.picker(request, name, name.capitalize(), "All", options))
    if wanted := request.GET.get("section"):
        kept = students.in_section(scope, kept, wanted)
    if sections := students.sections(scope):
        controls.append(filters.picker(request, "section", "Section", "All", ((one, one) for one in sorted(sections))))
    return kept, controls


def _put_in_address(request: Request, parameter: str, number: int) -> None:
    """The page's socket knows the address, and not the person."""
    query = request.GET.copy()
    query[parameter] = str(number)
    request.GET = query  # type: ignore[assignment]
    request.META["QUERY_STRING"] = query.urlencode()
