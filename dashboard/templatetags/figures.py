"""The tables of dashboard/analysis, and the addresses that vary one filter of a page."""

import json
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django import template
from django.http import HttpRequest

from dashboard.analysis.columns import clock_time, game_score
from dashboard.analysis.paging import Shown
from dashboard.analysis.tables import MISSING, Table
from dashboard.templatetags.ui import duration
from orchestrator.reads.bracket import Bracket
from orchestrator.reads.competitions import Player
from orchestrator.reads.matches import SeatLine

register = template.Library()


@register.simple_tag(takes_context=True)
def draw_table(context: template.RequestContext, table: Table[Any]) -> str:
    return table.html(lambda sort: _varied(context.request, sort=sort, page="", around=""))


@register.simple_tag(takes_context=True)
def varied(context: template.RequestContext, **changes: object) -> str:
    return _varied(context.request, **changes)


@register.simple_tag(takes_context=True)
def page_link(context: template.RequestContext, shown: Shown, number: int) -> str:
    return _varied(context.request, **{shown.parameter: number})


@register.filter
def game_length(turns: float | None, game: str) -> str:
    if turns is None:
        return MISSING
    unit = "turn" if round(turns) == 1 else "turns"
    return clock_time(turns, game) or f"{turns:,.0f} {unit}"


@register.filter
def guest_finalist(bracket: Bracket) -> Player | None:
    """The winner of the final, if it may not win the title."""
    if not bracket.sections:
        return None
    ties = [tie for column in bracket.sections[-1].columns for tie in column.ties]
    winner = next((corner.player for corner in ties[-1].corners if corner.won), None)
    is_first = winner and bracket.places.get(winner.entry_id) == 1 and all(tie.decided_by for tie in ties)
    return winner if winner and is_first and not winner.eligible else None


@register.filter
def roughly(length: timedelta) -> str:
    """An estimate, with no more precision than it deserves."""
    seconds = length.total_seconds()
    if seconds < 60:
        unit = 5
    elif seconds < 3600:
        unit = 60
    else:
        unit = 600
    return duration(max(round(seconds / unit), 1) * unit)


def _varied(request: HttpRequest, **changes: object) -> str:
    """This page's address with some filters changed. Empty ones are left out."""
    query = request.GET.copy()
    for name, value in (query.dict() | changes).items():
        query.setlist(name, [str(value)] if value else [])
    return f"{request.path}?{query.urlencode()}".removesuffix("?")


@register.filter
def names_as_json(seats: Iterable[SeatLine]) -> str:
    return json.dumps([seat.name for seat in seats])


register.filter(game_score)
