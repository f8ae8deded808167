"""The competitions that a viewer can see, as the front page lists them."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.models import Competition, Stage
from orchestrator.reads.bracket import Bracket
from orchestrator.reads.competitions import Header, Scope, header, scope_of
from orchestrator.reads.match_details import MatchDetail, match_detail
from orchestrator.reads.matches import recent
from orchestrator.reads.progress import Progress, progress
from orchestrator.reads.standings import Standing, standings

PAGE = 24
WITH_LEADERS = 4
"""Leaders cost a whole table of standings, so only the first few cards have them."""


@dataclass(frozen=True)
class Card:
    competition: Header
    bots: int
    registration: str
    progress: Progress | None
    leaders: list[Standing]
    replay: MatchDetail | None = None
    """Only on the card that leads the page."""
    bracket: Bracket | None = None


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
    if not (competition.current and competition.current.begun):
        return Card(competition, bots, row.registration, None, [])
    scope = scope_of(viewer, row.slug)
    # An organiser's front page may be on a projector, so it shows nothing of a stage under embargo.
    shown = place < WITH_LEADERS and not (scope.stage.hidden and competition.organises)
    replay = _replay(viewer, scope) if shown and place == 0 else None
    table = standings(scope) if shown else None
    rows = table.rows if table and not table.bracket else []
    leaders = [standing for standing in rows[: 8 if replay else 3] if standing.rank]
    return Card(competition, bots, row.registration, progress(scope), leaders, replay, table.bracket if table else None)


def _replay(viewer: Viewer, scope: Scope) -> MatchDetail | None:
    """The longest of the latest few matches that somebody won; or a bracket's latest."""
    playable = [line for line in recent(scope, 1 if scope.stage.is_bracket else 8) if line.has_replay]
    best = max(playable, key=lambda line: (line.winner is not None, line.turns or 0), default=None)
    return match_detail(viewer, best.id) if best else None
