"""A stage's bracket, worked out from its stored matches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from orchestrator.formats.bracket import Series, bracket
from orchestrator.models import Match, Seat, Stage

Pairing = tuple[str, frozenset[int]]


@dataclass(frozen=True)
class Game:
    id: str
    state: str
    winner: int | None


def games_of(matches: QuerySet[Match]) -> dict[Pairing, list[Game]]:
    """In the order of play, without the void ones."""
    seats = Seat.objects.filter(match__in=matches.exclude(state=Match.State.VOID)).order_by("match", "position")
    ranks: dict[tuple[str, str, str], dict[int, int]] = defaultdict(dict)
    for match, series, state, entry, rank in seats.values_list(
        "match__public_id", "match__series", "match__state", "entry", "rank"
    ):
        ranks[match, series, state][entry] = rank or 0
    games = defaultdict(list)
    for (match, series, state), by_entry in ranks.items():
        winner = min(by_entry, key=by_entry.__getitem__) if len(set(by_entry.values())) > 1 else None
        games[series, frozenset(by_entry)].append(Game(match, state, winner))
    return games


def draw(stage: Stage, seeds: Sequence[int], games: dict[Pairing, list[Game]], absent: Collection[int]) -> list[Series]:
    results = {}
    for pairing, played in games.items():
        results[pairing] = [game.winner for game in played if game.state == Match.State.DONE]
    return bracket(seeds, stage.format == Stage.Format.DOUBLE_ELIMINATION, stage.best_of, results, absent)
