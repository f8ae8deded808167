"""A stage's bracket, worked out from its stored matches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

from django.db.models import Q, QuerySet

from orchestrator.formats.bracket import Series, bracket
from orchestrator.models import Match, Seat, Stage

Pairing = tuple[str, frozenset[int]]


@dataclass(frozen=True)
class Game:
    id: str
    state: str
    """For a superseded game, the state that it would have if it were given a place."""
    winner: int | None


def seeds_of(stage: Stage) -> list[int]:
    return list(stage.entries.values_list("pk", flat=True))


def absentees(stage: Stage) -> set[int]:
    present = Q(entrant__disqualified_by=None, entrant__bot__retired_at=None)
    return set(stage.entries.exclude(present).values_list("pk", flat=True))


def candidates(matches: QuerySet[Match]) -> QuerySet[Match]:
    """Those that count if the bracket has a place for them."""
    return matches.filter(~Q(state=Match.State.VOID) | Q(superseded=True, voided_by=None))


def games_of(matches: QuerySet[Match]) -> dict[Pairing, list[Game]]:
    """In the order of play."""
    seats = Seat.objects.filter(match__in=candidates(matches)).order_by("match", "position")
    ranks: dict[tuple[str, str, str], dict[int, int]] = defaultdict(dict)
    for match, series, state, entry, rank in seats.values_list(
        "match__public_id", "match__series", "match__state", "entry", "rank"
    ):
        if state == Match.State.VOID:
            state = Match.State.DONE if rank else Match.State.BLOCKED
        ranks[match, series, state][entry] = rank or 0
    games = defaultdict(list)
    for (match, series, state), by_entry in ranks.items():
        winner = min(by_entry, key=by_entry.__getitem__) if len(set(by_entry.values())) > 1 else None
        games[series, frozenset(by_entry)].append(Game(match, state, winner))
    return games


def draw(stage: Stage, seeds: Sequence[int], games: dict[Pairing, list[Game]], absent: Collection[int]) -> list[Series]:
    """A game that is being played again holds up its series: the games after it wait for its result."""
    results = {}
    for pairing, played in games.items():
        results[pairing] = [game.winner for game in takewhile(lambda game: game.state == Match.State.DONE, played)]
    return bracket(seeds, stage.format == Stage.Format.DOUBLE_ELIMINATION, stage.best_of, results, absent)


def games_in(series: Series, games: dict[Pairing, list[Game]]) -> list[Game]:
    """The games that a series rests on, and the one that it waits for."""
    of_pair = games.get((series.slot.key, frozenset(series.entries)), [])
    is_played_out = series.decided_by not in ("", "walkover")
    return of_pair[: len(series.games)] if is_played_out else of_pair[: len(series.games) + 1]
