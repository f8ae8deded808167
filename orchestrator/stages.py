"""The life of a stage: pending → starting → running → finished."""

from django.db import transaction
from django.utils import timezone

from . import announce, learning, lifecycle, planning, versions
from .models import Entry, Match, Stage, Version
from .tallies import lock_competition

State = Stage.State


def move(stage: Stage, old: Stage.State, new: Stage.State, **fields: object) -> bool:
    """False if the stage was no longer in the state `old`."""
    if not Stage.objects.filter(pk=stage.pk, state=old).update(state=new, public_state=new, **fields):
        return False
    stage.refresh_from_db()
    announce.competition_changed(stage.competition.slug)
    return True


def stages_in_play() -> list[Stage]:
    return list(Stage.objects.filter(state__in=[State.STARTING, State.RUNNING]).select_related("competition"))


def advance(stage: Stage) -> None:
    if stage.state == State.STARTING:
        _pin(stage)
    if stage.state != State.RUNNING:
        return
    more = planning.plan(stage)
    if stage.learning:
        learning.seal(stage)
    lifecycle.unblock_stage(stage)
    if not more:
        _finish(stage)


def _pin(stage: Stage) -> None:
    """Pin each entrant's version, once everything that was uploaded before the start has been built."""
    entrants = stage.competition.entrants.filter(withdrawn_at=None, disqualified_by=None, bot__retired_at=None)
    chosen = [
        (entrant, version)
        for entrant in entrants.select_related("bot").order_by("pk")
        if (version := versions.chosen_at(entrant.bot, stage.started_at))
    ]
    if any(version.state in Version.PENDING for _, version in chosen):
        return
    with transaction.atomic():
        lock_competition(stage.competition_id)
        if len(chosen) < stage.seats:
            move(stage, State.STARTING, State.PENDING, started_at=None)
            return
        map_ids = list(stage.competition.maps.values_list("pk", flat=True))
        if move(stage, State.STARTING, State.RUNNING, map_ids=map_ids):
            for seeding, (entrant, version) in enumerate(chosen, start=1):
                entry = Entry.objects.create(stage=stage, entrant=entrant, version=version, seeding=seeding)
                learning.begin(entry, entrant.bot.starting_data)


def _finish(stage: Stage) -> None:
    """A failed match keeps its stage open until an organiser reruns or voids it: no result goes missing unseen."""
    unplayed = Match.objects.filter(stage=stage, state__in=[*Match.OPEN, Match.State.FAILED])
    if unplayed.exists():
        return
    if stage.learning:
        learning.seal(stage)
    with transaction.atomic():
        lock_competition(stage.competition_id)
        if not unplayed.exists() and Stage.objects.filter(pk=stage.pk, rounds=stage.rounds).exists():
            move(stage, State.RUNNING, State.FINISHED, finished_at=timezone.now())
