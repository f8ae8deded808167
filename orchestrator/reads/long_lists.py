"""A list whose order is cheap to find and whose rows are not, so that a page of it makes only its own."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

Row = TypeVar("Row")

BATCH = 500


class LongList(Sequence[Row]):
    def __init__(self, keys: Sequence[int], make: Callable[[Sequence[int]], list[Row]]) -> None:
        """`make` gives the rows of some keys, in their order."""
        self._keys = keys
        self._make = make

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Row]:
        for start in range(0, len(self), BATCH):
            yield from self[start : start + BATCH]

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice) -> list[Row]: ...
    def __getitem__(self, at: int | slice) -> Row | list[Row]:
        return self._make(self._keys[at]) if isinstance(at, slice) else self._make([self._keys[at]])[0]
