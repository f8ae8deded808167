"""Row locks, held until the transaction ends. SQLite has one writer at a time already, and needs none."""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from orchestrator.models import Bot, Competition, Entrant


def lock_competition(competition_id: int) -> None:
    """Put this transaction in line with all others that change the competition's matches or tallies.

    On PostgreSQL one lock, always taken first, rules out deadlocks and makes feed positions commit in order.
    """
    if connection.features.has_select_for_update:
        lock_rows(Competition.objects.filter(pk=competition_id))


def lock_competitions_of(bots: Iterable[Bot]) -> None:
    """All that these bots have entered, in one order for everyone."""
    if connection.features.has_select_for_update:
        entered = Entrant.objects.filter(bot__in=list(bots)).values("competition")
        lock_rows(Competition.objects.filter(pk__in=entered).order_by("pk"))


def lock_bot(bot: Bot) -> None:
    """Put this transaction in line with all others that change the bot's versions."""
    lock_rows(Bot.objects.filter(pk=bot.pk))


def lock_rows(rows: QuerySet[Any]) -> bool:
    """Returns whether there were any. Inserts that merely refer to these rows are not held up."""
    return bool(list(rows.select_for_update(no_key=True).values_list("pk")))
