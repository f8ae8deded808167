"""Plain SQL, put together once, for what every match needs: its offer, its claim and its report.

Building and compiling their querysets would cost more than all the rest of those calls. Anywhere else, use the ORM.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model

Row = TypeVar("Row", bound=Model)

PLAIN = (int, float, str, bool, type(None))


@dataclass(frozen=True)
class _Table:
    """One table of a SELECT: the fields read from it, and the tables joined to it, by foreign key."""

    model: type[Model]
    alias: str
    fields: list[Any]
    joined: dict[Any, "_Table"]
    width: int
    """How many columns it has, with those joined to it."""


def select(model: type[Row], where: Mapping[str, Any], only: tuple[str, ...]) -> list[Row]:
    """The rows that equal `where`, in no set order. A list in `where` stands for any of its values.

    `only` is as in `QuerySet.only`, and its relations are joined. Rows that have the same related row share it.
    """
    statement, table = _select(model, only)
    matching, values = _matching(model, where, "base.")
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"{statement} WHERE {matching}", values)
        made: dict[tuple[str, int], Model] = {}
        return [_instance(table, row, 0, made) for row in cursor.fetchall()]


def any_exist(*searches: tuple[type[Model], Mapping[str, Any]]) -> bool:
    """Whether any of these tables has a row that equals its `where`, as in `select`."""
    tests = []
    values = []
    for model, where in searches:
        matching, own = _matching(model, where)
        tests.append(f"EXISTS (SELECT 1 FROM {model._meta.db_table} WHERE {matching})")
        values += own
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"SELECT {' OR '.join(tests)}", values)
        return bool(cursor.fetchone()[0])


def update(model: type[Model], where: Mapping[str, Any], **changes: Any) -> bool:
    """Set plain values in the rows that equal `where`, as in `select`. Returns whether there were any."""
    matching, values = _matching(model, where)
    statement, fields = _update(model, tuple(changes))
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"{statement} WHERE {matching}", [*_stored(fields, changes.values()), *values])
        return bool(cursor.rowcount)


def update_each(model: type[Model], changes: Mapping[int, Mapping[str, Any]]) -> None:
    """Row's key -> its own plain values. Rows that change in the same fields share one statement."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for key, changed in changes.items():
        alike[tuple(changed)].append(key)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        for names, keys in alike.items():
            statement, fields = _update(model, names)
            rows = [[*_stored(fields, changes[key].values()), key] for key in keys]
            cursor.executemany(f"{statement} WHERE id = %s", rows)


def add(model: type[Model], key: int, column: str, amount: int) -> int:
    """Add to one row's counter, and return its new value."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        table = model._meta.db_table
        cursor.execute(f'UPDATE {table} SET "{column}" = "{column}" + %s WHERE id = %s', [amount, key])
        cursor.execute(f'SELECT "{column}" FROM {table} WHERE id = %s', [key])
        return int(cursor.fetchone()[0])


def _stored(fields: Sequence[Any], values: Iterable[Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    stored = []
    for field, value in zip(fields, values, strict=True):
        if isinstance(value, Model):
            stored.append(value.pk)
        elif type(value) in PLAIN and not isinstance(field, JSONField):
            stored.append(value)
        else:
            stored.append(field.get_db_prep_save(value, connection))
    return stored


def _matching(model: type[Model], where: Mapping[str, Any], prefix: str = "") -> tuple[str, list[Any]]:
    terms = []
    values = []
    for name, wanted in where.items():
        field: Any = model._meta.get_field(name)
        if wanted is None:
            terms.append(f'{prefix}"{field.column}" IS NULL')
            continue
        choices = wanted if isinstance(wanted, list) else [wanted]
        terms.append(f'{prefix}"{field.column}" IN ({", ".join(["%s"] * len(choices)) or "NULL"})')
        values += _stored([field] * len(choices), choices)
    return " AND ".join(terms), values


@cache
def _update(model: type[Model], changed: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in changed]
    setting = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f"UPDATE {model._meta.db_table} SET {setting}", fields


@cache
def _select(model: type[Model], only: tuple[str, ...]) -> tuple[str, _Table]:
    table = _table(model, "base", only)
    columns = ", ".join(_columns(table))
    joins = " ".join(_joins(table))
    return f"SELECT {columns} FROM {model._meta.db_table} base {joins}", table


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
    return _Table(model, alias, fields, joined, len(fields) + sum(other.width for other in joined.values()))


def _columns(table: _Table) -> Iterator[str]:
    for field in table.fields:
        yield f'{table.alias}."{field.column}"'
    for other in table.joined.values():
        yield from _columns(other)


def _joins(table: _Table) -> Iterator[str]:
    for key, other in table.joined.items():
        yield f'LEFT JOIN {other.model._meta.db_table} {other.alias} ON {other.alias}.id = {table.alias}."{key.column}"'
        yield from _joins(other)


def _instance(table: _Table, row: Sequence[Any], start: int, made: dict[tuple[str, int], Model]) -> Any:
    """Takes values from `row` in the order of `_columns`, the key first. None where a foreign key is null."""
    if row[start] is None:
        return None
    if instance := made.get((table.alias, row[start])):
        return instance
    end = start + len(table.fields)
    values = list(map(_python_value, table.fields, row[start:end]))
    instance = table.model.from_db(DEFAULT_DB_ALIAS, {field.attname for field in table.fields}, values)
    for key, other in table.joined.items():
        key.set_cached_value(instance, _instance(other, row, end, made))
        end += other.width
    made[table.alias, row[start]] = instance
    return instance


def _python_value(field: Any, value: Any) -> Any:
    if isinstance(field, JSONField) and value is not None:
        return json.loads(value)
    if isinstance(value, datetime) and value.tzinfo is None:
        return value.replace(tzinfo=UTC)  # SQLite stores no zone.
    return value
