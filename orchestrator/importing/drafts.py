"""An import gathers its games in a draft: a competition that nobody can see, filled in many short transactions.

One last transaction publishes the draft, or moves its games to the competition that they belong to. An import that
stops before then has changed nothing that anyone can see, and its draft is thrown away.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.errors import HostFailure
from orchestrator.models import (
    BlockTally,
    Bot,
    Competition,
    EntryTally,
    Match,
    PairTally,
    PlaceTally,
    RoundTally,
    Stage,
)
from orchestrator.models.identifiers import new_public_id

ABANDONED_AFTER = timedelta(minutes=10)
GIVEN_UP = datetime(2000, 1, 1, tzinfo=UTC)
"""The `drafted_at` of a draft that is being thrown away."""


@transaction.atomic
def begin(game: str) -> Stage:
    now = timezone.now()
    competition = Competition.with_drafts.create(
        slug=f"_draft_{new_public_id()}",
        name="An import in progress",
        game=game,
        imported=True,
        is_public=False,
        registration=Competition.Registration.CLOSED,
        drafted_at=now,
    )
    # Finished, so that the coordinator leaves it alone however many games follow.
    finished = Stage.State.FINISHED
    return competition.stages.create(
        number=1,
        name="Results",
        format=Stage.Format.ROUND_ROBIN,
        state=finished,
        public_state=finished,
        started_at=now,
        finished_at=now,
    )


def keep_alive(draft: Stage) -> None:
    """Call first in each transaction that fills the draft or empties it into a competition."""
    if draft.competition.drafted_at:
        _update(draft, drafted_at=timezone.now())


def publish(draft: Stage, **fields: Any) -> None:
    _update(draft, drafted_at=None, **fields)


def _update(draft: Stage, **fields: Any) -> None:
    if not Competition.with_drafts.filter(pk=draft.competition_id, drafted_at__gt=GIVEN_UP).update(**fields):
        raise HostFailure("The import stood still for too long, and was given up. Nothing was imported.")


def discard_abandoned() -> None:
    stale = Competition.with_drafts.filter(drafted_at__lt=timezone.now() - ABANDONED_AFTER)
    for stage in Stage.objects.filter(competition__in=stale):
        discard(stage)


def discard(draft: Stage) -> None:
    """Does nothing to a draft that has been published."""
    row = Competition.with_drafts.filter(pk=draft.competition_id, drafted_at__isnull=False)
    if not row.update(drafted_at=GIVEN_UP):
        return
    _delete_in_steps(Match.objects.filter(stage=draft), 500)
    for model in (PairTally, EntryTally, RoundTally, PlaceTally, BlockTally):
        _delete_in_steps(model.objects.filter(stage=draft), 5000)
    _delete_in_steps(draft.round_set.all(), 50)
    for entrant in draft.competition.entrants.all():
        with transaction.atomic():
            entrant.delete()
            Bot.objects.filter(pk=entrant.bot_id, entrants=None).delete()
    _delete_in_steps(draft.competition.maps.all(), 10)
    row.delete()


def _delete_in_steps(rows: QuerySet[Any], step: int) -> None:
    while keys := list(rows.order_by().values_list("pk", flat=True)[:step]):
        rows.model.objects.filter(pk__in=keys).delete()
