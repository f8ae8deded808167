"""Inserts many rows several times faster than `bulk_create`, which compiles an expression for every value."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from django.db import connections, router
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import DateTimeField, JSONField, Model

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")

BATCH = 2000


def batches(keys: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    """For `pk__in`, since a database takes only so many values in one query."""
    keys = iter(keys)
    while batch := list(islice(keys, size)):
        yield batch


def like(pattern: Row, **columns: Any) -> Row:
    """An unsaved row that differs from `pattern` in these columns, without the cost of a model's constructor."""
    row = object.__new__(type(pattern))
    row.__dict__ = vars(pattern) | columns
    return row


def insert(model: type[Row], rows: Iterable[Row]) -> None:
    """The rows are not told their keys."""
    connection = connections[router.db_for_write(model)]
    rows = iter(rows)
    fields: list[Any] = [field for field in model._meta.concrete_fields if not field.primary_key]
    values_of = itemgetter(*(field.attname for field in fields))
    converted = [(index, field) for index, field in enumerate(fields) if isinstance(field, DateTimeField | JSONField)]
    table = f"{model._meta.db_table} ({', '.join(connection.ops.quote_name(field.column) for field in fields)})"
    while batch := [list(values_of(vars(row))) for row in islice(rows, BATCH)]:
        for index, field in converted:
            latest = object()
            prepared = None
            for values in batch:
                if values[index] is not latest:
                    latest = values[index]
                    prepared = field.get_db_prep_save(values[index], connection)
                values[index] = prepared
        _write(connection, table, batch)


def _write(connection: BaseDatabaseWrapper, table: str, batch: list[list[Any]]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(batch[0]))})", batch)
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for values in batch:
                copy.write_row(values)
