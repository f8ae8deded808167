"""The competitions that a viewer can see, as the front page lists them."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q
from django.utils import timezone

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.models import Competition
from orchestrator.reads.competitions import Header, Progress, header, progress, scope_of
from orchestrator.reads.standings import Standing, standings

PAGE = 24
WITH_LEADERS = 6
"""Leaders cost a whole table of standings, so only the first few cards have them."""


@dataclass(frozen=True)
class Card:
    competition: Header
    bots: int
    registration: str
    deadline: datetime | None
    """The next one."""
    progress: Progress | None
    leaders: list[Standing]


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    more: bool


def listing(viewer: Viewer, page: int = 1) -> Listing:
    """Newest first, with archived competitions after the rest."""
    rows = (
        access.visible_competitions(viewer)
        .annotate(bots=Count("entrants", filter=Q(entrants__withdrawn_at=None)))
        .alias(archived=Q(archived_at__isnull=False))
        .order_by("archived", "-created_at")
    )
    shown = list(rows[(page - 1) * PAGE : page * PAGE + 1])
    cards = [_card(viewer, row, row.bots, place < WITH_LEADERS) for place, row in enumerate(shown[:PAGE])]
    return Listing(cards, more=len(shown) > PAGE)


def _card(viewer: Viewer, row: Competition, bots: int, with_leaders: bool) -> Card:
    competition = header(viewer, row.slug)
    deadlines = row.stages.filter(deadline__gt=timezone.now()).order_by("deadline").values_list("deadline", flat=True)
    if not (competition.current and competition.current.begun):
        return Card(competition, bots, row.registration, deadlines.first(), None, [])
    scope = scope_of(viewer, row.slug)
    table = standings(scope).rows if with_leaders and not scope.stage.is_bracket else []
    leaders = [standing for standing in table[:3] if standing.rank]
    return Card(competition, bots, row.registration, deadlines.first(), progress(scope), leaders)
