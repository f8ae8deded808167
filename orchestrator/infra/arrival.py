"""A request's time: when its body had arrived, before it waited for any thread, queue or lock.

Whatever checks a deadline, or stamps a row that a deadline will judge, asks `time()` instead of the clock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.utils import timezone

_arrived: ContextVar[datetime | None] = ContextVar("arrived", default=None)


def time() -> datetime:
    """Outside a request, the present."""
    return _arrived.get() or timezone.now()


@contextmanager
def fixed(moment: datetime | None = None) -> Iterator[None]:
    """Fix the time for all that runs inside. As a decorator, it times a command that no request has timed."""
    token = _arrived.set(moment or time())
    try:
        yield
    finally:
        _arrived.reset(token)
