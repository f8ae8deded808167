"""Reaching the database, and bringing it up to date."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from games.errors import HostFailure, InputError

_MIGRATING = int.from_bytes(b"ringside")
"""The number of PostgreSQL's advisory lock."""


def connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        where = settings.DATABASES["default"]["NAME"] if connection.vendor == "sqlite" else "in DATABASE_URL"
        raise HostFailure(f"Cannot open the database {where}: {' '.join(str(error).split())}") from None


def check() -> None:
    """For commands that use the database as it is. This release would misread the tables of a newer one."""
    connect()
    refuse_newer(MigrationLoader(connection), "The database")


def migrate() -> None:
    """Apply pending migrations. Commands that start together take turns."""
    with _turn():
        executor = MigrationExecutor(connection)
        refuse_newer(executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def refuse_newer(loader: MigrationLoader, subject: str) -> None:
    for app, name in loader.applied_migrations or ():
        if app == "orchestrator" and (app, name) not in loader.graph:
            raise InputError(f"{subject} comes from a newer Ringside (it has the migration {name}). Upgrade this one.")


@contextmanager
def _turn() -> Iterator[None]:
    with open(settings.DATA_DIR / "migrate.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connect()
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATING])
        try:
            yield
        finally:
            connection.close()  # This frees PostgreSQL's lock.
