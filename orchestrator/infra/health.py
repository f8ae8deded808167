"""Whether the parts that a site depends on are working."""

import shutil
import time
from contextlib import suppress
from functools import cache

import redis
from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import connection

from games import errors
from orchestrator.models import SetAside
from workers.contract import MB

HEARTBEAT = "ringside.coordinator"
BEAT_SECONDS = 10
SILENCE_SECONDS = 60
REDIS_SECONDS = 2
"""How long to wait for Redis to answer."""
DISK_FULL = "The site's disk is full. Work is paused, and resumes by itself when there is room."

_beaten_at = -float("inf")


def disk_problem() -> str:
    """Work stops a little before the disk is full, so that running matches can still be recorded."""
    return DISK_FULL if free_bytes() < settings.LEAST_FREE_MB * MB else ""


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def is_disk_full(error: BaseException) -> bool:
    if errors.is_disk_full(error):
        return True
    if not isinstance(error, DatabaseFailure):
        return False
    # SQLite reports a write that it could not finish as a mere I/O error.
    return "No space left" in str(error) or free_bytes() < MB


def database_is_up() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseFailure:
        connection.close()
        return False
    return True


def nothing_is_set_aside() -> bool:
    return database_is_up() and not SetAside.objects.exists()


def redis_is_up() -> bool:
    with suppress(redis.RedisError):
        return bool(_redis(settings.REDIS_URL).ping())
    return False


def beat() -> None:
    """The coordinator's sign of life. It is kept in Redis, so that it costs the database no write."""
    global _beaten_at
    if time.monotonic() - _beaten_at > BEAT_SECONDS:
        _beaten_at = time.monotonic()
        with suppress(redis.RedisError):
            _redis(settings.REDIS_URL).set(HEARTBEAT, 1, ex=SILENCE_SECONDS)


def coordinator_is_alive() -> bool:
    with suppress(redis.RedisError):
        return bool(_redis(settings.REDIS_URL).exists(HEARTBEAT))
    return False


@cache
def _redis(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS)
