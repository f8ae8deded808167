"""Short matches share one Celery message, one claim and one report. Each has its own attempt and lease.

The message's argument is their ids, with commas between. It goes only to workers that announce BATCHES_FEATURE.

    POST claims     BatchClaim               -> a MatchOrder on each line, for those that it may play, in order
    POST reports    BatchReport in a parcel  A stale attempt is passed over, and a malformed result fails its own

They mean the same as a claim and a report for each match, which is how a batch of one is sent. Renewing and failing
are always by attempt. A renewal also says that the match has begun.
"""

from typing import Annotated

from pydantic import Field

from workers.contract import MatchReport, Message

MAX_MATCHES = 32
HOLD_SECONDS = 3.0
"""This long after its claim, a worker reports what it has finished and gives back what it has not begun."""

PublicId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,20}$")]


class BatchClaim(Message):
    matches: list[PublicId] = Field(min_length=1, max_length=MAX_MATCHES)


class Result(Message):
    attempt: PublicId
    report: MatchReport
    seconds: float | None = Field(None, ge=0)
    """How long it took to play. Without this, all the time since its claim."""


class BatchReport(Message):
    results: list[Result] = Field([], max_length=MAX_MATCHES)
    unplayed: list[PublicId] = Field([], max_length=MAX_MATCHES)
    """Attempts that were never begun, and are given back."""
