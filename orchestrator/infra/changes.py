"""Whether anything has been written to the database, for the price of the cheapest query there is."""

from django.db import connection

_MARKS = {
    # Other connections' commits, and this one's own.
    "sqlite": "SELECT data_version, total_changes() FROM pragma_data_version",
    # Only a transaction that writes is given a number. Those in the server's other databases count too.
    "postgresql": "SELECT pg_current_snapshot()::text",
}
_KEYS = {"sqlite": "SELECT SUM(seq) FROM sqlite_sequence", "postgresql": "SELECT SUM(last_value) FROM pg_sequences"}


def keys_given_out() -> object:
    """It changes whenever a row is added to any table."""
    with connection.cursor() as cursor:
        cursor.execute(_KEYS[connection.vendor])
        return cursor.fetchone()


class Changes:
    """For one thread. It needs no Redis, and no writer has to remember to tell it."""

    def __init__(self) -> None:
        self._mark: object = None

    def happened(self) -> bool:
        """Since it was last asked. It may say so wrongly, and never misses a change."""
        with connection.cursor() as cursor:
            cursor.execute(_MARKS[connection.vendor])
            # SQLite's numbers start afresh on a new connection.
            mark = (connection.connection, cursor.fetchone())
        changed = mark != self._mark
        self._mark = mark
        return changed
