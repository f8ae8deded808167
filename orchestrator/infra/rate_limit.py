"""How often one person may do something.

Counted in the database, so that a limit holds across restarts and across the site's processes.
"""

from datetime import timedelta
from math import ceil
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from orchestrator.errors import TooMany


def check_rate(
    rows: QuerySet[Any], time_field: str, *, limit: int, span: timedelta, message: str, wanted: int = 1
) -> None:
    """Raises TooMany if `wanted` more rows would make more than `limit` within `span`. `wanted` is at most `limit`."""
    now = timezone.now()
    recent = rows.filter(**{f"{time_field}__gt": now - span})
    newest_first = recent.order_by(f"-{time_field}").values_list(time_field, flat=True)
    may_stay = limit - wanted
    blocking = newest_first[may_stay:].first()
    if blocking is not None:
        wait = ceil((blocking + span - now).total_seconds())
        raise TooMany(f"{message} Try again in {ceil(wait / 60)} min.", wait)
