"""Plain SQL, put together once, for the two calls that every match makes: its claim and its report.

Building and compiling their querysets would cost more than all the rest of those calls. Anywhere else, use the ORM.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class _Table:
    """One table of a SELECT: the fields read from it, and the tables joined to it, by foreign key."""

    model: type[Model]
    alias: str
    fields: list[Any]
    joined: dict[Any, "_Table"]


def select(model: type[Row], where: Mapping[str, str | int], only: tuple[str, ...]) -> list[Row]:
    """The rows that equal `where`, in no set order. `only` is as in `QuerySet.only`, and its relations are joined."""
    statement, table = _select(model, tuple(where), only)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, list(where.values()))
        return [_instance(table, iter(row)) for row in cursor.fetchall()]


def update(model: type[Model], where: Mapping[str, Any], **changes: Any) -> bool:
    """Set plain values in the rows that equal `where`. Returns whether there were any."""
    connection = connections[DEFAULT_DB_ALIAS]
    statement, fields = _update(model, tuple(changes), tuple(where))
    values = (value.pk if isinstance(value, Model) else value for value in (*changes.values(), *where.values()))
    with connection.cursor() as cursor:
        cursor.execute(statement, [f.get_db_prep_save(v, connection) for f, v in zip(fields, values, strict=True)])
        return bool(cursor.rowcount)


def add(model: type[Model], key: int, column: str, amount: int) -> int:
    """Add to one row's counter, and return its new value."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        table = model._meta.db_table
        cursor.execute(f'UPDATE {table} SET "{column}" = "{column}" + %s WHERE id = %s', [amount, key])
        cursor.execute(f'SELECT "{column}" FROM {table} WHERE id = %s', [key])
        return int(cursor.fetchone()[0])


@cache
def _update(model: type[Model], changed: tuple[str, ...], compared: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in (*changed, *compared)]
    terms = [f'"{field.column}" = %s' for field in fields]
    setting = ", ".join(terms[: len(changed)])
    matching = " AND ".join(terms[len(changed) :])
    return f"UPDATE {model._meta.db_table} SET {setting} WHERE {matching}", fields


@cache
def _select(model: type[Model], compared: tuple[str, ...], only: tuple[str, ...]) -> tuple[str, _Table]:
    table = _table(model, "base", only)
    columns = ", ".join(_columns(table))
    joins = " ".join(_joins(table))
    fields: list[Any] = [model._meta.get_field(name) for name in compared]
    matching = " AND ".join(f'base."{field.column}" = %s' for field in fields)
    return f"SELECT {columns} FROM {model._meta.db_table} base {joins} WHERE {matching}", table


def _table(model: type[Model], alias: str, paths: Sequence[str]) -> _Table:
    wanted: set[Any] = {model._meta.pk}
    beyond: dict[Any, list[str]] = defaultdict(list)
    for path in paths:
        name, _, rest = path.partition("__")
        field = model._meta.get_field(name)
        wanted.add(field)
        if rest:
            beyond[field].append(rest)
    # `Model.from_db` takes values in the model's own order of fields.
    fields = [field for field in model._meta.concrete_fields if field in wanted]
    joined = {key: _table(key.related_model, f"{alias}_{key.name}", rest) for key, rest in beyond.items()}
    return _Table(model, alias, fields, joined)


def _columns(table: _Table) -> Iterator[str]:
    for field in table.fields:
        yield f'{table.alias}."{field.column}"'
    for other in table.joined.values():
        yield from _columns(other)


def _joins(table: _Table) -> Iterator[str]:
    for key, other in table.joined.items():
        yield f'LEFT JOIN {other.model._meta.db_table} {other.alias} ON {other.alias}.id = {table.alias}."{key.column}"'
        yield from _joins(other)


def _instance(table: _Table, row: Iterator[Any]) -> Any:
    """Takes values from `row` in the order of `_columns`. None where a foreign key is null."""
    values = {field.attname: _python_value(field, next(row)) for field in table.fields}
    related = {key.name: _instance(other, row) for key, other in table.joined.items()}
    if values["id"] is None:
        return None
    instance = table.model.from_db(DEFAULT_DB_ALIAS, list(values), list(values.values()))
    for name, other in related.items():
        setattr(instance, name, other)
    return instance


def _python_value(field: Any, value: Any) -> Any:
    if isinstance(field, JSONField) and value is not None:
        return json.loads(value)
    if isinstance(value, datetime) and value.tzinfo is None:
        return value.replace(tzinfo=UTC)  # SQLite stores no zone.
    return value
