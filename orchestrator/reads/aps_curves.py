"""Each bot's APS as the rounds go by. No tally holds shares by round, so this reads the seats of a bounded span."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations
from math import ceil
from operator import itemgetter

import numpy as np
from django.db.models import Exists, OuterRef

from games.matches.sides import are_partners
from orchestrator.matches.tallies import share_of
from orchestrator.models import Seat
from orchestrator.reads.competitions import MapName, Player, Scope
from orchestrator.reads.curves import MAX_POINTS
from orchestrator.reads.matches import Selection, finished
from orchestrator.stats.curves import Form

MAX_PAIR_RESULTS = 200_000
"""Past this many, the earliest rounds are left out."""


@dataclass(frozen=True)
class ApsHistory:
    first: int
    """The first round that it covers."""
    rounds: list[int]
    """The last round that each point stands for."""
    step: int
    cycle: int
    shares: dict[str, list[tuple[int, str, float]]]
    """By handle, each of its pair results: the point, the opponent, and its share of their two scores."""

    def span(self, window: int | None = None) -> int:
        """The points in a window of so many rounds."""
        return ceil((window or self.cycle) / self.step)

    def curve(self, handle: str, form: Form, window: int | None = None) -> list[float | None]:
        """From 0 to 1: the mean, over the opponents met in each span, of its mean share against each."""
        points, opponents, shares = zip(*self.shares[handle], strict=True)
        names, columns = np.unique(opponents, return_inverse=True)
        cells = (np.array(points) + 1, columns)
        sums = np.zeros((len(self.rounds) + 1, len(names)))
        games = np.zeros_like(sums)
        np.add.at(sums, cells, shares)
        np.add.at(games, cells, 1)
        sums = sums.cumsum(axis=0)
        games = games.cumsum(axis=0)
        span = {Form.CUMULATIVE: len(self.rounds), Form.ROLLING: self.span(window), Form.PER_ROUND: 1}[form]
        starts = np.maximum(np.arange(1, len(sums)) - span, 0)
        played = games[1:] - games[starts]
        means = (sums[1:] - sums[starts]) / np.maximum(played, 1)
        met = np.count_nonzero(played, axis=1)
        return [float(total / count) if count else None for total, count in zip(means.sum(axis=1), met, strict=True)]


def aps_history(
    scope: Scope,
    on: MapName | None = None,
    *,
    of: Sequence[Player] = (),
    against: Sequence[Player] = (),
    first: int | None = None,
    last: int | None = None,
    among: Collection[str] | None = None,
) -> ApsHistory:
    """Of everyone and against everyone, unless entries are named, or `among` gives the handles of a group."""
    first, last = _affordable(scope, first or 1, last)
    step = max(ceil((last - first + 1) / MAX_POINTS), 1)
    ends = [min(start + step - 1, last) for start in range(first, last + 1, step)]
    group = of or (scope.players.values() if among is None else scope.versions_of(among))
    ours = {player.entry_id: player.handle for player in group}
    theirs = {player.entry_id for player in against}
    shares = defaultdict(list)
    if ends:
        matches, in_range = finished(scope, Selection(map=on, first_round=first, last_round=last))
        if scope.is_large and (of or among is not None):
            own = Seat.objects.filter(in_range, Exists(matches.filter(pk=OuterRef("match"))), entry__in=ours)
            seats = Seat.objects.filter(match__in=own.values("match"))
        else:
            seats = Seat.objects.filter(in_range, match__in=matches)
        columns = ("match_id", "match__round__number", "entry", "entry__entrant__handle", "score", "side")
        rows = seats.order_by("match_id").values_list(*columns)
        for _, match in groupby(rows, itemgetter(0)):
            for (_, number, entry, _, score, side), (*_, other, handle, taken, other_side) in permutations(match, 2):
                if entry in ours and (other in theirs or not theirs) and not are_partners(side, other_side):
                    shares[ours[entry]].append(((number - first) // step, handle, share_of(score, taken)))
    return ApsHistory(first, ends, step, max(len(scope.maps), 1), dict(shares))


def _affordable(scope: Scope, first: int, last: int | None) -> tuple[int, int]:
    """The latest of the wanted rounds that MAX_PAIR_RESULTS allows, and always one. Without any, an empty range."""
    rounds = scope.sight.rounds(scope.row).filter(done__gt=0, number__gte=first)
    if last:
        rounds = rounds.filter(number__lte=last)
    matches_left = MAX_PAIR_RESULTS // max(scope.stage.seats * (scope.stage.seats - 1), 1)
    played = list(rounds.order_by("-number").values_list("number", "done")[: matches_left + 2])
    if not played:
        return first, first - 1
    last = played[0][0]
    for number, done in played:
        matches_left -= done
        if matches_left < 0 and number < last:
            return number + 1, last
    return first, last
