"""Keeps one failing step of the coordinator from stopping the others."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from django.db.models import Model
from django.utils import timezone

from orchestrator.models import SetAside

MAX_ROW_PAUSE = timedelta(minutes=2)
MAX_STEP_PAUSE = timedelta(seconds=5)
"""A step that belongs to no row fails when Redis or the store is down, and must come back soon after they do."""

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)


def is_waiting(until: datetime | None, longest: timedelta) -> bool:
    """Whether a pause still lasts. One that would outlast the longest shows that the clock was set back."""
    now = timezone.now()
    return until is not None and now < until <= now + longest


class Guard:
    """Runs steps, and lets their errors through. `doing` is for people, and is followed by the row's name."""

    def run(self, doing: str, step: Callable[[], T], row: Model | None = None) -> T | None:
        return step()

    def each(self, doing: str, rows: Iterable[Row], step: Callable[[Row], object]) -> None:
        for row in rows:
            self.run(doing, partial(step, row), row)

    def leave(self, doing: str, row: Model) -> None:
        """This step is run under another guard."""


UNGUARDED = Guard()


class SettingAside(Guard):
    """For one pass. A step that raises is recorded, and left out for longer each time. It then gives None."""

    def __init__(self) -> None:
        self.errors: list[Exception] = []
        self._aside = {record.key: record for record in SetAside.objects.all()}
        self._met: set[str] = set()
        self._met_every_row = True

    def run(self, doing: str, step: Callable[[], T], row: Model | None = None) -> T | None:
        key = _key(doing, row)
        self._met.add(key)
        record = self._aside.get(key)
        if not (record and is_waiting(record.retry_at, MAX_ROW_PAUSE)):
            try:
                result = step()
            except Exception as error:
                self._set_aside(key, doing, row, error)
            else:
                if record:
                    SetAside.objects.filter(key=key).delete()
                return result
        if row is None:
            self._met_every_row = False
        return None

    def leave(self, doing: str, row: Model) -> None:
        self._met.add(_key(doing, row))

    def forget_the_rest(self) -> None:
        """After a pass of every step: a row that it did not meet has ended or gone."""
        if self._met_every_row and (gone := self._aside.keys() - self._met):
            SetAside.objects.filter(key__in=gone).delete()

    def _set_aside(self, key: str, doing: str, row: Model | None, error: Exception) -> None:
        self.errors.append(error)
        before = self._aside.get(key)
        title = f"{doing} {row}" if row else doing
        text = f"{type(error).__name__}: {error}".replace("\0", "")[:2000]
        error.add_note(f"Set aside: {title}")
        failures = before.failures + 1 if before else 1
        pause = min(timedelta(seconds=2 ** min(failures - 1, 10)), MAX_ROW_PAUSE if row else MAX_STEP_PAUSE)
        fields = {
            "title": title,
            "competition_id": getattr(row, "competition_id", None),
            "error": text,
            "failures": failures,
            "retry_at": timezone.now() + pause,
        }
        SetAside.objects.update_or_create(key=key, defaults=fields)


def _key(doing: str, row: Model | None) -> str:
    return f"{doing} {row._meta.model_name} {row.pk}" if row else doing
