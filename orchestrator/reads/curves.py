"""Each bot's points round by round, from which its learning curve is drawn, and its ratings on a ladder."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from django.db.models import Exists, F, Max, OuterRef, Subquery, Sum

from games.matches.sides import are_partners
from orchestrator.matches.tallies import points_against
from orchestrator.models import RatingPoint, Seat
from orchestrator.models.tallies import BLOCK
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.matches import Selection, finished
from orchestrator.stats import curves
from orchestrator.stats.curves import Form

MAX_POINTS = 150
"""Over more rounds than this, each point of a curve stands for whole blocks of them."""
MAX_NAMED = 2000
"""For more entries than this, all of the stage's tallies are read."""

Sums = Iterable[tuple[int, int, int, int]]
"""Entry, a round, points (two for a win) and pair results."""


@dataclass(frozen=True)
class History:
    first: int
    """The first round that it covers."""
    rounds: list[int]
    """The last round that each point stands for."""
    step: int
    """Rounds to a point."""
    cycle: int
    """The rounds that it takes to play every map: the usual rolling window."""
    points: dict[str, list[float]]
    """By handle, so that a bot's versions on a ladder make one curve."""
    games: dict[str, list[int]]

    def span(self, window: int | None = None) -> int:
        """The points in a window of so many rounds."""
        return ceil((window or self.cycle) / self.step)

    def curve(self, handle: str, form: Form, window: int | None = None) -> list[float | None]:
        if handle not in self.games:
            return [None] * len(self.rounds)
        return curves.curve(self.points[handle], self.games[handle], form, self.span(window))


@dataclass(frozen=True)
class RatingHistory:
    rounds: list[int]
    ratings: dict[str, list[float | None]]
    """By handle: the rating of whichever version was playing then."""


def history(
    scope: Scope,
    on: MapName | None = None,
    *,
    of: Sequence[Player] = (),
    against: Sequence[Player] = (),
    first: int | None = None,
    last: int | None = None,
    among: Collection[str] | None = None,
) -> History:
    """Of everyone and against everyone, unless entries are named, or `among` gives the handles of a group."""
    handles = handles_of(scope, of, among)
    named = handles if len(handles) <= MAX_NAMED else None
    played = scope.sight.rounds(scope.row).filter(done__gt=0).aggregate(last=Max("number", default=0))["last"]
    wanted_range = bool(first or last)
    first = first or 1
    last = min(last or played, played)
    step = 1
    if last - first >= MAX_POINTS:
        # Widen the range to whole blocks.
        first -= (first - 1) % BLOCK
        last = min(BLOCK * ceil(last / BLOCK), played)
        step = BLOCK * ceil((last - first + 1) / BLOCK / MAX_POINTS)

    if step > 1 and not on:
        sums = _from_blocks(scope, named, against)
    elif against:
        rounds = (first, last) if wanted_range else (None, None)
        sums = _from_seats(scope, handles, Selection(of, against, on, *rounds))
    else:
        sums = _from_rounds(scope, named, on, first, last)

    length = max(ceil((last - first + 1) / step), 0)
    points: dict[str, list[float]] = defaultdict(lambda: [0.0] * length)
    games: dict[str, list[int]] = defaultdict(lambda: [0] * length)
    for entry, number, halves, pairs in sums:
        # A result, or on a ladder an entry, can land between two queries.
        if pairs and first <= number <= last and entry in handles:
            points[handles[entry]][(number - first) // step] += halves / 2
            games[handles[entry]][(number - first) // step] += pairs
    ends = [min(first - 1 + step * (point + 1), last) for point in range(length)]
    return History(first, ends, step, max(len(scope.maps), 1), dict(points), dict(games))


def handles_of(scope: Scope, of: Sequence[Player] = (), among: Collection[str] | None = None) -> dict[int, str]:
    """The entries that make the wanted curves, each with its bot's handle."""
    if of:
        return {player.entry_id: player.handle for player in of}
    if scope.row.has_set_matches:
        # Where all have the same matches, a bot's versions played the same rounds, and only one makes its curve.
        players = scope.players.values() if among is None else scope.versions_of(among)
        return {player.entry_id: player.handle for player in players if player.active}
    if among is None:
        return dict(scope.sight.entries(scope.row).order_by().values_list("pk", "entrant__handle"))
    return scope.entry_handles(among)


def rating_history(scope: Scope, among: Collection[str] | None = None) -> RatingHistory:
    """Of everyone, unless `among` gives the handles of a group."""
    handles = handles_of(scope, among=among)
    is_group = len(handles) <= MAX_NAMED
    rounds = scope.sight.rounds(scope.row).filter(matches=F("done") + F("void"))
    recorded = rounds.filter(Exists(RatingPoint.objects.filter(round=OuterRef("pk"))))
    ended = list(rounds.values_list("pk", flat=True))
    sample = set(ended[:: -max(ceil(len(ended) / MAX_POINTS), 1)])
    numbers = {key: number for key, number in recorded.values_list("pk", "number") if key in sample}
    places = {key: place for place, key in enumerate(numbers)}
    rated = scope.sight.rating_points(scope.row, handles if is_group else None)
    ratings: dict[str, list[float | None]] = defaultdict(lambda: [None] * len(places))
    # The rounds of a group are picked out here: SQLite would look up each of them for each entry.
    rated = rated if is_group else rated.filter(round__in=places)
    for entry, key, rating in rated.values_list("entry", "round", "rating").iterator():
        if entry in handles and key in places:
            ratings[handles[entry]][places[key]] = rating
    return RatingHistory(list(numbers.values()), dict(ratings))


def _from_rounds(scope: Scope, of: Collection[int] | None, on: MapName | None, first: int, last: int) -> Sums:
    tallies = scope.sight.round_tallies(scope.row, of).filter(round__number__range=(first, last))
    if on:
        tallies = tallies.filter(map=on.key)
    return tallies.values_list("entry", "round__number").annotate(Sum("points"), Sum("pairs")).iterator()


def _from_blocks(scope: Scope, entries: Collection[int] | None, against: Sequence[Player]) -> Sums:
    tallies = scope.sight.block_tallies(scope.row, entries)
    if against:
        tallies = tallies.filter(opponent__in=[player.entry_id for player in against]).exclude(opponent=F("entry"))
    else:
        tallies = tallies.filter(opponent=F("entry"))
    tallies = tallies.annotate(number=F("block") * BLOCK + 1)
    return tallies.values_list("entry", "number", "points", "pairs").iterator()


def _from_seats(scope: Scope, of: Collection[int], wanted: Selection) -> Iterator[tuple[int, int, int, int]]:
    """No tally is kept by opponent and round: it would have as many rows as that opponent has seats."""
    matches, in_range = finished(scope, wanted)
    opponents = [player.entry_id for player in wanted.opponent]
    entries = set(of) - set(opponents)
    seats = Seat.objects.filter(in_range, entry__in=opponents)
    # Not narrowed to `entries` here: SQLite would then try each seat of one bot against each of the other's.
    rows = (
        (seats.filter(match__map=wanted.map.key) if wanted.map else seats)
        .annotate(number=Subquery(matches.filter(pk=OuterRef("match")).values("round__number")))
        .order_by()
        .values_list("match__seats__entry", "number", "match__seats__rank", "rank", "match__seats__side", "side")
    )
    for entry, number, rank, theirs, side, their_side in rows:
        if entry in entries and number and rank and theirs and not are_partners(side, their_side):
            yield entry, number, points_against(rank, theirs), 1
