"""Keeps what the public is told of each stage in step with its released rounds."""

from django.db import transaction

from . import announce, lifecycle
from .models import Competition, Stage
from .tallies import lock_competition

BEGUN = (Stage.State.RUNNING, Stage.State.FINISHED)


def rounds_of(round_robin: Stage) -> int:
    """Each map twice, unless the organiser chose otherwise."""
    return round_robin.rounds or 2 * len(round_robin.map_ids)


@transaction.atomic
def publish(competition: Competition) -> None:
    """Who plays in a stage gives away the one before, so it seems not to have started until that is wholly out."""
    lock_competition(competition.pk)
    veiled = False
    for stage in Stage.objects.filter(competition=competition):
        if veiled and stage.public_state not in BEGUN:
            continue
        unreleased = stage.round_set.filter(released=False)
        if not stage.hidden:
            for round_ in unreleased.all():
                lifecycle.release(round_)
        state = Stage.State.RUNNING if stage.state == Stage.State.FINISHED and unreleased.exists() else stage.state
        if state != stage.public_state:
            # Even the number of rounds being settled would tell that it has started.
            settled = stage.format == Stage.Format.ROUND_ROBIN and state in BEGUN and not competition.imported
            rounds = rounds_of(stage) if settled else stage.rounds
            Stage.objects.filter(pk=stage.pk).update(public_state=state, rounds=rounds)
            announce.competition_changed(competition.slug)
        veiled = state != Stage.State.FINISHED
