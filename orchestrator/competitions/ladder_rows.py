"""A large ladder's rows. Their order is kept in arrays, and a row is made only when it is asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from types import SimpleNamespace
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from orchestrator.models import Entrant, Entry
from orchestrator.stats.melee import Measures

from .fits import SUMS, Fit, Integers
from .scope import Scope
from .totals import Standing, Totals

BATCH = 500
FIRST_BATCH = 10
"""Many readers stop at the leaders."""

FIGURES: dict[str, Callable[[Any], NDArray[Any]]] = {
    "rating": lambda sums: sums.elo,
    "score": lambda sums: sums.points / sums.pairs,
    "mean-length": lambda sums: np.where(sums.turns, sums.turns / sums.games, np.nan),
    "mean-place": lambda sums: (sums.pairs - sums.points / 2) / sums.games,
    "survival": lambda sums: np.where(
        sums.rounds_played, sums.rounds_first / sums.rounds_played, sums.wins / sums.games
    ),
}
"""What rows can be sorted by without being made, beside the plain sums and measures."""


@dataclass(frozen=True, eq=False)
class LadderRows(Sequence[Standing]):
    scope: Scope
    fit: Fit
    with_measures: bool
    entries: Integers
    ranks: Integers
    """0 for an entry that has none."""

    @classmethod
    def of(cls, scope: Scope, fit: Fit, with_measures: bool) -> "LadderRows":
        """Best first, as `ranking.ranks` would put them. Then those without games, and then the disqualified."""
        playing = scope.sight.entries(scope.row).filter(active=True).order_by()
        listed = np.fromiter(chain.from_iterable(playing.values_list("pk", "seeding")), np.int64)
        entries, seedings = listed.reshape(-1, 2).T
        barred = Entrant.objects.filter(disqualified_by__in=scope.sight.competition.rulings.all())
        is_out = np.isin(entries, list(Entry.objects.filter(entrant__in=barred).values_list("pk", flat=True)))
        behind = np.where(is_out, np.nan, -_lookup(fit, entries, fit.ratings.elos).round(3))
        order = np.lexsort((entries, seedings, is_out, behind))
        behind = behind[order]
        ranks = np.where(np.isnan(behind), 0, behind.searchsorted(behind) + 1)
        return cls(scope, fit, with_measures and bool(len(fit.measures)), entries[order], ranks)

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Standing]:
        yield from self[:FIRST_BATCH]
        for start in range(FIRST_BATCH, len(self), BATCH):
            yield from self[start : start + BATCH]

    @overload
    def __getitem__(self, at: int) -> Standing: ...
    @overload
    def __getitem__(self, at: slice) -> list[Standing]: ...
    def __getitem__(self, at: int | slice) -> Standing | list[Standing]:
        if not isinstance(at, slice):
            return self[at : at + 1 or None][0]
        entries = self.entries[at].tolist()
        players = self.scope.players_of(entries)
        rows = []
        for entry, rank in zip(entries, self.ranks[at].tolist(), strict=True):
            # The fit may be from before the ruling that took its results away.
            rating = None if players[entry].disqualified else self.fit.ratings.get(entry)
            place = self.fit.ratings.bots.searchsorted(entry)
            totals = Totals(*self.fit.totals[place].tolist()) if rating else Totals()
            measures = Measures(*self.fit.measures[place].tolist()) if rating and self.with_measures else None
            mean_place = totals.mean_place if self.scope.stage.is_free_for_all else None
            rows.append(Standing(rank or None, players[entry], totals, rating, measures, mean_place))
        return rows

    def only(self, entries: Iterable[int]) -> "LadderRows":
        return self._taken(np.isin(self.entries, list(entries)))

    def ranked(self) -> "LadderRows":
        return self._taken(self.ranks > 0)

    def sorted_by(self, key: str, reverse: bool) -> "LadderRows | None":
        """Numbers go from the greatest and names from A. None if it does not know the key."""
        if key == "bot":
            playing = self.scope.sight.entries(self.scope.row).filter(active=True).order_by()
            names = dict(playing.values_list("pk", "entrant__bot__name"))
            folded = [names.get(entry, "").casefold() for entry in self.entries.tolist()]
            return self._taken(np.array(sorted(range(len(self)), key=folded.__getitem__, reverse=reverse), np.int64))
        columns = dict(zip(SUMS, self.fit.totals.T, strict=True)) | {"elo": self.fit.ratings.elos}
        if self.with_measures:
            columns |= zip(Measures.__annotations__, self.fit.measures.T, strict=True)
        if key in FIGURES:
            with np.errstate(all="ignore"):
                values = _lookup(self.fit, self.entries, FIGURES[key](SimpleNamespace(**columns)))
        elif (name := key.replace("-", "_")) in columns:
            values = _lookup(self.fit, self.entries, columns[name])
            values = np.nan_to_num(values) if name in SUMS else values
        else:
            return None
        return self._taken(np.argsort(values if reverse else -values, kind="stable"))

    def _taken(self, which: NDArray[Any]) -> "LadderRows":
        return replace(self, entries=self.entries[which], ranks=self.ranks[which])


def _lookup(fit: Fit, entries: Integers, column: NDArray[Any]) -> NDArray[np.float64]:
    """Each entry's value in a column of the fit, or NaN."""
    places = fit.ratings.bots.searchsorted(entries)
    return np.where(np.append(fit.ratings.bots, -1)[places] == entries, np.append(column, np.nan)[places], np.nan)
