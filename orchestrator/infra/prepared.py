"""Statements that are compiled once, for the two calls that every match makes.

Building and compiling a queryset costs four times as much as running it. Anywhere else, use the ORM as usual.
"""

import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_MARK = 2**31 - 100
"""Stands for an argument while the query is compiled. It fits any integer column, and no query here holds it."""


def select(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """`build` takes strings and integers by position, and may use them only as values to compare with."""
    local = threading.local()

    def run(*arguments: Any, **_: Any) -> list[Row]:
        if getattr(local, "connection", None) is not connections[DEFAULT_DB_ALIAS]:
            marks: Any = [type(argument)(_MARK + place) for place, argument in enumerate(arguments)]
            local.rows = _compiled(build(*marks, **_), marks)
            local.connection = connections[DEFAULT_DB_ALIAS]
        return list(local.rows(arguments))

    return run


def _compiled(queryset: Any, marks: list[Any]) -> Callable[[tuple[Any, ...]], Any]:
    compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    statement, values = compiler.as_sql()
    if unused := [mark for mark in marks if mark not in values]:
        raise TypeError(f"Argument {marks.index(unused[0]) + 1} does not reach the query as it is.")
    queryset.query.get_compiler = lambda *_, **__: compiler

    def rows(arguments: tuple[Any, ...]) -> Any:
        filled = tuple(arguments[marks.index(value)] if value in marks else value for value in values)
        compiler.as_sql = lambda: (statement, filled)
        return queryset._iterable_class(queryset)

    return rows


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
    setting, matching = ", ".join(terms[: len(changed)]), " AND ".join(terms[len(changed) :])
    return f"UPDATE {model._meta.db_table} SET {setting} WHERE {matching}", fields
