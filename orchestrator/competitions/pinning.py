"""Which version of each bot a stage plays. Only receipt times count, never when a build ended."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When

from orchestrator.infra import arrival
from orchestrator.models import Bot, Competition, Entrant, Selection, Stage, Version
from orchestrator.models.competitions import TAKES_NEW_VERSIONS

from .cutoffs import cutoffs_of, deadline_holder

GRACE = timedelta(seconds=5)
"""A stage pins no sooner after its deadline, for the sake of commands that run outside any site process."""


@dataclass(frozen=True)
class Pick:
    entrant: Entrant
    version_id: int
    is_building: bool


def deadline_of(stage: Stage) -> datetime | None:
    """For whoever has no extension. It may be another stage's."""
    holder = deadline_holder(stage)
    return holder.deadline if holder else None


def closing_of(ladder: Stage) -> datetime | None:
    """Matchmaking never runs past the deadline unless the organiser has announced a later end.

    A ladder with a deadline of its own waits for latecomers. One that only leads up to the next stage's does not.
    """
    if ladder.ends_at is None and ladder.deadline and (cutoffs := cutoffs_of(ladder)):
        return cutoffs.last
    return ladder.ends_at or deadline_of(ladder)


def has_pinned(competition: Competition) -> bool:
    """When the request arrived, a deadline had passed, or a stage had fixed its entries without one."""
    at = arrival.time()
    fixed = ~Q(state=Stage.State.PENDING) & (~TAKES_NEW_VERSIONS | Q(state=Stage.State.FINISHED))
    started_since = Q(state=Stage.State.STARTING, started_at__gt=at)
    return competition.stages.filter(Q(deadline__lte=at) | (fixed & ~started_since)).exists()


def picks(
    stage: Stage,
    at: datetime | None = None,
    built_only: bool = False,
    of: Entrant | None = None,
    as_reference: bool = False,
) -> list[Pick]:
    """Each entrant's last working choice by its own cutoff, and by `at`, in the order in which they entered."""
    entrants = choosers(stage, at, built_only, as_reference)
    return picks_of(entrants.filter(pk=of.pk) if of else entrants)


def picks_of(entrants: QuerySet[Any]) -> list[Pick]:
    """Of some `choosers`."""
    return [
        Pick(entrant, entrant.chosen, entrant.chosen_state != Version.State.READY)
        for entrant in entrants.select_related("bot").order_by("pk")
        if entrant.chosen
    ]


def choosers(
    stage: Stage, at: datetime | None = None, built_only: bool = False, as_reference: bool = False
) -> QuerySet[Any]:
    """The entrants in play, each with the key of its `chosen` version, if it has one."""
    entrants = Entrant.objects.not_retired().filter(
        competition=stage.competition_id, withdrawn_at=None, disqualified_by=None
    )
    if not as_reference:
        entrants = entrants.filter(reference_only=False)
    states = [Version.State.READY, *(() if built_only else Version.PENDING)]
    barred = Entrant.barred_versions.through.objects.filter(
        entrant=OuterRef(OuterRef("pk")), version=OuterRef("version")
    )
    choices = Selection.objects.filter(~Exists(barred), bot=OuterRef("bot"), version__state__in=states).best_first()
    if archived_at := stage.competition.archived_at:
        choices = choices.filter(at__lte=archived_at)
    if at:
        choices = choices.filter(at__lte=at)
    if not as_reference and (cutoffs := cutoffs_of(stage)):
        extended = [When(pk=key, then=Value(cutoffs.of_entrant(key))) for key in cutoffs.entrants]
        entrants = entrants.annotate(cutoff=Case(*extended, default=Value(cutoffs.deadline + cutoffs.window)))
        # The organiser may add bots of their own at any time.
        in_time = Q(entered_at__lte=F("cutoff"))
        entrants = entrants.filter(in_time | Q(eligible=False) | ~Q(bot__kind=Bot.Kind.UPLOADED))
        choices = choices.filter(Q(at__lte=OuterRef("cutoff")) | ~Q(bot__kind=Bot.Kind.UPLOADED))
    return entrants.annotate(
        chosen=Subquery(choices.values("version")[:1]),
        chosen_state=Subquery(choices.values(state=F("version__state"))[:1]),
    )


def version_for(stage: Stage, entrant: Entrant) -> Version | None:
    """What is pinned, or would be now. It says nothing of whether the bot has qualified, which may be a secret."""
    chosen = [pick.version_id for pick in picks(stage, of=entrant)]
    return Version.objects.filter(pk__in=chosen).first()


def came_too_late(stage: Stage, entrant: Entrant) -> bool:
    """It takes part, but had no working version when the stage fixed its entries. Ask only once it has."""
    if entrant.withdrawn_at or entrant.disqualified_by_id or entrant.bot.retired_at or entrant.reference_only:
        return False
    started_at = None if stage.takes_new_versions else stage.started_at
    return not picks(stage, started_at, of=entrant)
