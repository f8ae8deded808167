"""How each entry has done against each opponent."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import TypeVar

from django.db.models import Sum

from orchestrator.models.tallies import SHARE_UNIT
from orchestrator.stats.scores import Record

from .scope import MapName, Scope

Pair = tuple[int, int]
PairResults = tuple[Mapping[Pair, Record], Mapping[Pair, float]]
"""(entry, opponent's entry) -> its record, and its mean percentage of the pair's score."""
Value = TypeVar("Value")


def pair_results(
    scope: Scope, on: MapName | None = None, of: Collection[int] | None = None, against: Collection[int] | None = None
) -> PairResults:
    """Of the pairs that have met, among all entries unless some are named."""
    tallies = scope.sight.pair_tallies(scope.row, of)
    if on:
        tallies = tallies.filter(map=on.key)
    records = {}
    shares = {}
    sums = tallies.values_list("entry", "opponent").annotate(Sum("wins"), Sum("draws"), Sum("losses"), Sum("share"))
    for entry, opponent, wins, draws, losses, share in sums:
        if (games := wins + draws + losses) and (against is None or opponent in against):
            records[entry, opponent] = Record(wins, draws, losses)
            shares[entry, opponent] = share / SHARE_UNIT / games
    return records, shares


def when_needed(scope: Scope, on: MapName | None) -> PairResults:
    """All of `pair_results`, read only if something is looked up. A large ladder has millions."""
    read = cache(lambda: pair_results(scope, on))
    return _Unread(lambda: read()[0]), _Unread(lambda: read()[1])


class _Unread(Mapping[Pair, Value]):
    def __init__(self, read: Callable[[], Mapping[Pair, Value]]) -> None:
        self._read = read

    def __getitem__(self, pair: Pair) -> Value:
        return self._read()[pair]

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())
