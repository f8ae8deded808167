"""Copying the site's database to and from an SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from ringside.config import database

FILE = "backup"
"""The alias of the file while it is open."""
BATCH = 2000


def save(path: Path) -> None:
    """The database as it is at one moment. Writers are not held up."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        return
    with _opened(path), transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # The tables as they are, which before an upgrade is not as this release has them.
        executor = MigrationExecutor(connections[FILE])
        applied = MigrationExecutor(connection).loader.applied_migrations
        steps = executor.migration_plan(executor.loader.graph.leaf_nodes())
        state = executor.migrate([], plan=[step for step in steps if (step[0].app_label, step[0].name) in applied])
        _copy(state.apps.get_models(include_auto_created=True), DEFAULT_DB_ALIAS, FILE)


def upgrade(path: Path) -> None:
    """Bring a file from an older release up to this one."""
    with _opened(path):
        database.refuse_newer(MigrationExecutor(connections[FILE]).loader, "This backup")
        call_command("migrate", database=FILE, verbosity=0, interactive=False, skip_checks=True)


def load(path: Path) -> None:
    """Replace every row of the site's database, all or none."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as copy:
            copy.backup(connection.connection)
        return
    with _opened(path):
        _copy(apps.get_models(include_auto_created=True), FILE, DEFAULT_DB_ALIAS)


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    options = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {"init_command": "PRAGMA synchronous=0"},
    }
    connections.settings[FILE] = connections.configure_settings({DEFAULT_DB_ALIAS: options})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


def _copy(models: Iterable[type[Model]], source: str, target: str) -> None:
    """In one transaction, at whose end the foreign keys are checked: so the order of the tables does not matter."""
    models = [model for model in models if model._meta.managed and not model._meta.proxy]
    into = connections[target]
    quote = into.ops.quote_name
    with transaction.atomic(using=target), into.cursor() as cursor:
        for model in models:
            table = quote(model._meta.db_table)
            fields = model._meta.local_concrete_fields
            columns = ", ".join(quote(str(field.column)) for field in fields)
            # Not bulk_create, which would stamp auto_now fields afresh.
            insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            cursor.execute(f"DELETE FROM {table}")
            rows = (
                model._base_manager.using(source).order_by().values_list(*(f.attname for f in fields)).iterator(BATCH)
            )
            while batch := list(islice(rows, BATCH)):
                values = [[f.get_db_prep_save(v, into) for f, v in zip(fields, row, strict=True)] for row in batch]
                cursor.executemany(insert, values)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
