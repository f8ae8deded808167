"""The competitions that a viewer can see, as the front page lists them."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.models import Competition, Stage
from orchestrator.reads.competitions import Header, Progress, Scope, header, progress, scope_of
from orchestrator.reads.match_details import MatchDetail, match_detail
from orchestrator.reads.matches import recent
from orchestrator.reads.standings import Standing, standings

PAGE = 24
WITH_LEADERS = 4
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
    replay: MatchDetail | None = None
    """Only on the card that leads the page."""


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    more: bool


def listing(viewer: Viewer, page: int = 1) -> Listing:
    """Those in play first and archived ones last; otherwise the newest first."""
    in_play = Stage.objects.filter(competition=OuterRef("pk"), public_state=Stage.State.RUNNING)
    rows = (
        access.visible_competitions(viewer)
        .annotate(bots=Count("entrants", filter=Q(entrants__withdrawn_at=None)))
        .alias(archived=Q(archived_at__isnull=False), playing=Q(Exists(in_play), imported=False))
        .order_by("archived", "-playing", "-created_at")
    )
    start = (page - 1) * PAGE
    shown = list(rows[start : start + PAGE + 1])
    cards = [_card(viewer, row, row.bots, place) for place, row in enumerate(shown[:PAGE], start)]
    return Listing(cards, more=len(shown) > PAGE)


def _card(viewer: Viewer, row: Competition, bots: int, place: int) -> Card:
    competition = header(viewer, row.slug)
    deadlines = row.stages.filter(deadline__gt=timezone.now()).order_by("deadline").values_list("deadline", flat=True)
    if not (competition.current and competition.current.begun):
        return Card(competition, bots, row.registration, deadlines.first(), None, [])
    scope = scope_of(viewer, row.slug)
    # An organiser's front page may be on a projector, so it shows nothing of a stage under embargo.
    shown = place < WITH_LEADERS and not (scope.stage.hidden and competition.organises)
    replay = _replay(viewer, scope) if shown and place == 0 else None
    table = standings(scope).rows if shown and not scope.stage.is_bracket else []
    leaders = [standing for standing in table[: 8 if replay else 3] if standing.rank]
    return Card(competition, bots, row.registration, deadlines.first(), progress(scope), leaders, replay)


def _replay(viewer: Viewer, scope: Scope) -> MatchDetail | None:
    """The longest of the latest few matches that somebody won."""
    playable = [line for line in recent(scope, 8) if line.has_replay]
    best = max(playable, key=lambda line: (line.winner is not None, line.turns or 0), default=None)
    return match_detail(viewer, best.id) if best else None
