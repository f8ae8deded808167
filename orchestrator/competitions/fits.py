"""A large stage's ratings and totals: worked out from all its tallies, stored, and read back cheaply.

There is a fit for each map and for all together, for the public and, while rounds are hidden, for organisers. A fit
holds only numbers by entry. Who plays, under what name and with what status, is always read afresh.
"""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from numpy.typing import NDArray

from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Competition, Ruling, StoredFit
from orchestrator.models.tallies import SHARE_UNIT
from orchestrator.stats import melee
from orchestrator.stats.ratings import Ratings, fit_results

from .scope import MapName, Scope
from .totals import Totals

Integers = NDArray[np.int64]

ALL_MAPS = 0
SUMS = [column.name for column in fields(Totals)]
KEPT_IN_MEMORY = 6


@dataclass(frozen=True)
class Fit:
    ratings: Ratings
    totals: Integers
    """A row for each rated entry, with the fields of `Totals`."""
    measures: NDArray[np.float64]
    """Likewise with those of `Measures`, in a free-for-all. Otherwise it has no rows."""
    seats: Integers
    """A row for each map and seat: the map's key, the position, and the fields of `Totals`."""

    def packed(self) -> bytes:
        file = io.BytesIO()
        ratings = vars(self.ratings)
        np.savez_compressed(file, totals=self.totals.T, measures=self.measures, seats=self.seats, **ratings)
        return file.getvalue()


NOTHING = Fit(Ratings(), np.zeros((0, len(SUMS)), np.int64), np.zeros((0, 4)), np.zeros((0, 2 + len(SUMS)), np.int64))


@dataclass(frozen=True)
class Position:
    """Where the results that one viewer may see now stand."""

    with_hidden: bool
    results: int
    voided: int
    rulings: str
    """How many were made, undone, and not yet applied. With imported results, also the feed's position."""

    @property
    def stamp(self) -> str:
        """Results only grow while the rulings stay the same, so it never comes back after a change."""
        return f"{self.results} {self.voided} {self.rulings}"


@dataclass(frozen=True)
class Stored:
    fit: Fit
    is_current: bool
    missing: int
    """How many more results there are by now."""


def position_of(scope: Scope) -> Position:
    # Read first. Otherwise the count from before a rerun could be paired with its ruling, and come back.
    rulings = Ruling.objects.filter(competition=scope.row.competition_id).aggregate(
        made=Count("pk"), undone=Count("undone_at"), waiting=Count("pk", filter=Q(applied=False))
    )
    if scope.competition.imported:
        # An import can amend results without a ruling.
        rulings["feed"] = _feed_position(scope)
    hidden = Q(released=False, done__gt=0)
    rounds = scope.sight.rounds(scope.row).aggregate(
        played=Sum("done", default=0),
        # A hidden round with no result must not tell the two audiences' stamps apart, as they then share a fit.
        voided=Sum("void", default=0, filter=Q(done__gt=0)),
        hidden=Count("pk", filter=hidden),
    )
    return Position(bool(rounds["hidden"]), rounds["played"], rounds["voided"], " ".join(map(str, rulings.values())))


def is_current(scope: Scope) -> bool:
    now = position_of(scope)
    return not now.results or _rows(scope, now.with_hidden).filter(map_key=ALL_MAPS, stamp=now.stamp).exists()


def exists(scope: Scope) -> bool:
    return _rows(scope, position_of(scope).with_hidden).exists()


def stored(scope: Scope, on: MapName | None = None) -> Stored:
    """The latest, however old. It never fits anything."""
    now = position_of(scope)
    if not now.results:
        return Stored(NOTHING, is_current=True, missing=0)
    key = on.key if on else ALL_MAPS
    # Until there is one with the hidden rounds, organisers see the public's.
    rows = StoredFit.objects.filter(stage=scope.row, with_hidden__in={False, now.with_hidden})
    found = rows.filter(map_key__in={ALL_MAPS, key}).order_by("-with_hidden", "map_key")
    listed = list(found.values_list("with_hidden", "map_key", "stamp", "results", "digest"))
    if not listed:
        return Stored(NOTHING, is_current=False, missing=now.results)
    with_hidden, _, stamp, results, _ = listed[0]
    digest = next((row[-1] for row in listed if row[:2] == (with_hidden, key)), None)
    try:
        fit = _loaded(scope.row.pk, with_hidden, key, digest) if digest else NOTHING
    except StoredFit.DoesNotExist:
        return stored(scope, on)  # It was replaced between the two queries.
    return Stored(fit, (with_hidden, stamp) == (now.with_hidden, now.stamp), max(now.results - results, 0))


def refresh(scope: Scope) -> None:
    """Fit and store, for this viewer's audience. It takes seconds at a million results, and locks only to write."""
    # Read before the tallies, so that a result which lands meanwhile leaves the fit marked as behind.
    now = position_of(scope)
    feed_position = _feed_position(scope)
    rows = _rows(scope, now.with_hidden)
    before = dict(rows.values_list("map_key", "digest"))
    digests = {}
    changed = {}
    for key, pairs, tallies in _parts(scope, now.with_hidden):
        digests[key] = "".join(hashlib.sha256(part.ravel().data).hexdigest()[:32] for part in (pairs, tallies))
        if digests[key] != before.get(key):
            last = rows.filter(map_key=key).values_list("arrays", flat=True).first()
            changed[key] = _fit(scope, pairs, tallies, _unpacked(last) if last else NOTHING).packed()
    position = {"stamp": now.stamp, "feed_position": feed_position, "results": now.results}
    with transaction.atomic():
        lock_competition(scope.row.competition_id)
        # Somebody else may have stored one meanwhile, of which only the parts that agree with this one may stay.
        there = dict(rows.values_list("map_key", "digest"))
        kept = {key for key, digest in digests.items() if there.get(key) == digest}
        if missed := digests.keys() - kept - changed.keys():
            position["stamp"] = ""
        rows.filter(map_key__in=there.keys() - kept - missed).delete()
        rows.update(**position)
        for key in changed.keys() - kept:
            part = {"map_key": key, "digest": digests[key], "arrays": changed[key]}
            StoredFit.objects.create(stage=scope.row, with_hidden=now.with_hidden, **part, **position)
        # A ruling on a hidden round changes nothing for the public, who must not hear of it.
        if changed or scope.stage.state == "finished":
            notify.competition_changed(scope.competition.slug, public=not now.with_hidden)


def _feed_position(scope: Scope) -> int:
    return Competition.objects.values_list("feed_position", flat=True).get(pk=scope.row.competition_id)


def _rows(scope: Scope, with_hidden: bool) -> QuerySet[StoredFit]:
    return StoredFit.objects.filter(stage=scope.row, with_hidden=with_hidden)


@lru_cache(KEPT_IN_MEMORY)
def _loaded(stage: int, with_hidden: bool, map_key: int, digest: str) -> Fit:
    rows = StoredFit.objects.filter(stage=stage, with_hidden=with_hidden, map_key=map_key, digest=digest)
    return _unpacked(rows.values_list("arrays", flat=True).get())


def _unpacked(packed: bytes | memoryview) -> Fit:
    with np.load(io.BytesIO(packed)) as arrays:
        ratings = Ratings(arrays["bots"], arrays["elos"], arrays["margins"])
        return Fit(ratings, arrays["totals"].T, arrays["measures"], arrays["seats"])


def _parts(scope: Scope, with_hidden: bool) -> Iterator[tuple[int, Integers, Integers]]:
    """The pair tallies and entry tallies of all maps, and then of each, in an order that never varies."""
    # Even in an organiser's scope, a hidden result that lands now must stay out of the public's fit.
    visible = Q() if with_hidden else Q(released=True)
    each_pair_once = scope.sight.pair_tallies(scope.row).filter(visible, entry__lt=F("opponent"))
    pairs = _read(each_pair_once, "map", "entry", "opponent", "wins", "draws", "losses", "share")
    tallies = _read(scope.sight.entry_tallies(scope.row).filter(visible), "map", "entry", "position", *SUMS)
    yield ALL_MAPS, pairs, tallies
    for key in np.unique(tallies[:, 0]).tolist():
        yield key, _on_map(pairs, key), _on_map(tallies, key)


def _read(tallies: QuerySet[Any], *columns: str) -> Integers:
    """Sorted by the first three columns, and without the rows that rulings have emptied."""
    values = chain.from_iterable(tallies.values_list(*columns).iterator(5000))
    rows = np.fromiter(values, np.int64).reshape(-1, len(columns))
    order = np.lexsort((rows[:, 2], rows[:, 1], rows[:, 0]))
    is_in_use = np.count_nonzero(rows[:, 3:], axis=1) > 0
    return rows[order[is_in_use[order]]]


def _on_map(rows: Integers, key: int) -> Integers:
    start, end = rows[:, 0].searchsorted([key, key + 1])
    return rows[start:end]


def _fit(scope: Scope, pairs: Integers, tallies: Integers, last: Fit) -> Fit:
    ratings = fit_results(pairs[:, 1:6], last.ratings)
    entries, sums = _summed(tallies[:, 1], tallies[:, 3:])
    totals = np.zeros((len(ratings), len(SUMS)), np.int64)
    # A first result can land between the two readings.
    _, here, there = np.intersect1d(ratings.bots, entries, assume_unique=True, return_indices=True)
    totals[here] = sums[there]
    seats, by_seat = _summed(tallies[:, 0] * scope.stage.seats + tallies[:, 2], tallies[:, 3:])
    measures = _measures(pairs) if scope.stage.is_free_for_all and len(pairs) else NOTHING.measures
    return Fit(ratings, totals, measures, np.column_stack([*np.divmod(seats, scope.stage.seats), by_seat]))


def _measures(pairs: Integers) -> NDArray[np.float64]:
    width = pairs[:, 2].max() + 1
    keys, sums = _summed(pairs[:, 1] * width + pairs[:, 2], pairs[:, 3:])
    first, second = np.divmod(keys, width)
    shares = sums[:, 3] / SHARE_UNIT / sums[:, :3].sum(axis=1)
    _, figures = melee.measured(np.append(first, second), np.append(second, first), np.append(shares, 100 - shares))
    return figures


def _summed(keys: Integers, rows: Integers) -> tuple[Integers, Integers]:
    distinct, places = np.unique(keys, return_inverse=True)
    sums = np.zeros((len(distinct), rows.shape[1]), np.int64)
    for column in range(rows.shape[1]):
        np.add.at(sums[:, column], places, rows[:, column])
    return distinct, sums
