"""Writes that are not worth making a reader wait for SQLite's one writer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError, connection


@contextmanager
def unless_locked() -> Iterator[None]:
    """The write inside is dropped if it cannot be made at once."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 50")
        try:
            with suppress(OperationalError):
                yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_ms:d}")
