"""What a Swiss stage's rounds hold beyond its tallies: who has met, who sat where, byes and forfeits."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter

from django.db.models import Q

from orchestrator.formats.swiss import SwissEntry
from orchestrator.models import Match, Seat, Stage
from orchestrator.stats.swiss import SwissScore

from .scope import Scope


def free_points(scope: Scope) -> Counter[int]:
    """Entry -> its byes, and its games that are void because the opponent was disqualified or retired unplayed."""
    void = scope.sight.matches(scope.row).filter(state=Match.State.VOID)
    seats = Seat.objects.filter(match__in=void).order_by("match").values_list("match", "match__round", "entry")
    absent = {entry for entry, player in scope.players.items() if player.disqualified or player.dropped_out}
    points = Counter[int]()
    forfeited_in = set()
    for (_, round_id), seated in groupby(seats, itemgetter(0, 1)):
        present = [entry for *_, entry in seated if entry not in absent]
        if len(present) == 1:
            points.update(present)
            forfeited_in.add(round_id)
    # A round that counts for nobody else gives no bye either.
    counting = scope.sight.rounds(scope.row).filter(Q(done__gt=0) | Q(pk__in=forfeited_in))
    points.update(counting.exclude(bye=None).values_list("bye", flat=True))
    return points


def entries_to_pair(stage: Stage, scores: Mapping[int, SwissScore]) -> list[SwissEntry]:
    """A void game counts as a meeting, since the ruling may be undone."""
    met = defaultdict(set)
    leads = Counter[int]()
    seats = Seat.objects.filter(entry__stage=stage).order_by("match", "position").values_list("match", "entry")
    for _, ((_, first), (_, second)) in groupby(seats, itemgetter(0)):
        met[first].add(second)
        met[second].add(first)
        leads[first] += 1
        leads[second] -= 1
    byes = Counter(stage.round_set.values_list("bye", flat=True))
    playing = stage.entries.filter(entrant__disqualified_by=None, entrant__bot__retired_at=None)
    return [
        SwissEntry(entry, scores[entry].points, frozenset(met[entry]), leads[entry], byes[entry])
        for entry in playing.values_list("pk", flat=True)
    ]
