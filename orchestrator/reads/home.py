"""The competitions that a viewer can see, as the front page lists them."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, Q

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.models import Competition, Stage
from orchestrator.reads.bracket import Bracket
from orchestrator.reads.competitions import Header, Scope, header, scope_of
from orchestrator.reads.match_details import MatchDetail, match_detail
from orchestrator.reads.matches import recent
from orchestrator.reads.progress import Progress, finished_matches, progress
from orchestrator.reads.standings import Standing, goes_by_share, latest_standings

PAGE = 24
LEADERS = 3
WITH_LEADERS = 4
"""Leaders cost a whole table of standings, so only the first few cards have them."""


@dataclass(frozen=True)
class Card:
    competition: Header
    bots: int
    """Those that are entered; once play has begun, those that play in any stage."""
    registration: str
    progress: Progress | None
    """Of the current stage."""
    leaders: list[Standing]
    replay: MatchDetail | None = None
    """Only on the card that leads the page."""
    bracket: Bracket | None = None
    matches: int = 0
    """Played, in all stages."""
    by_share: bool = False
    """The leaders are ordered by APS."""


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    more: bool


def listing(viewer: Viewer, page: int = 1) -> Listing:
    """Those in play first and archived ones last; otherwise the newest first."""
    in_play = Stage.objects.filter(competition=OuterRef("pk"), public_state=Stage.State.RUNNING)
    not_retired = Q(entrants__bot__retired_at=None) | Q(entrants__bot__retired_at__gt=F("archived_at"))
    rows = (
        access.visible_competitions(viewer)
        .annotate(bots=Count("entrants", filter=Q(entrants__withdrawn_at=None) & not_retired))
        .alias(archived=Q(archived_at__isnull=False), playing=Q(Exists(in_play), imported=False))
        .order_by("archived", "-playing", "-created_at")
    )
    start = (page - 1) * PAGE
    shown = list(rows[start : start + PAGE + 1])
    cards = [_card(viewer, row, row.bots, place) for place, row in enumerate(shown[:PAGE], start)]
    return Listing(cards, more=len(shown) > PAGE)


def _card(viewer: Viewer, row: Competition, bots: int, place: int) -> Card:
    # An organiser's front page may be on a projector, so it shows nothing that is under embargo.
    spectator = Viewer(guest_of=row.pk)
    competition = header(spectator, row.slug)
    if not (competition.current and competition.current.begun):
        return Card(competition, bots, row.registration, None, [])
    scope = scope_of(spectator, row.slug)
    shown = place < WITH_LEADERS and not (scope.stage.hidden and access.organises(viewer, row.pk))
    replay = _replay(spectator, scope) if shown and place == 0 else None
    table = latest_standings(scope) if shown else None
    rows = table.rows if table and not table.bracket else []
    leaders = [standing for standing in rows[:LEADERS] if standing.rank]
    return Card(
        competition,
        _bots_in_play(scope),
        row.registration,
        progress(scope),
        leaders,
        replay,
        bracket=table.bracket if table else None,
        matches=finished_matches(spectator, row.slug),
        by_share=goes_by_share(scope),
    )


def _bots_in_play(scope: Scope) -> int:
    """As the standings list them: a ladder drops a bot that has left, and other formats keep its row."""
    entrants: set[int] = set()
    for stage in scope.sight.competition.stages.all():
        entries = scope.sight.entries(stage).filter(is_reference=False)
        listed = entries.filter(active=True) if stage.takes_new_versions else entries
        entrants.update(listed.order_by().values_list("entrant", flat=True))
    return len(entrants)


def _replay(viewer: Viewer, scope: Scope) -> MatchDetail | None:
    """The longest of the latest few matches that somebody won; or a bracket's latest."""
    playable = [line for line in recent(scope, 1 if scope.stage.is_bracket else 8) if line.has_replay]
    best = max(playable, key=lambda line: (line.winner is not None, line.turns or 0), default=None)
    return match_detail(viewer, best.id) if best else None
