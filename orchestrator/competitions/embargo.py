"""Keeps what the public is told of each stage in step with its released rounds."""

from django.db import transaction

from orchestrator.formats.swiss import usual_rounds
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches.ledger import next_feed_positions
from orchestrator.matches.tallies import Changes, done_matches
from orchestrator.models import Competition, Match, Round, Stage

from . import superseding

BEGUN = (Stage.State.RUNNING, Stage.State.FINISHED)


def rounds_of(stage: Stage) -> int:
    """The organiser's number, or else the format's own. For a stage of set length that has begun."""
    if stage.rounds:
        return stage.rounds
    if stage.is_swiss:
        return usual_rounds(stage.entries.count())
    # A gauntlet's entrants take every seat on every map.
    return (stage.seats if stage.has_set_matches else 2) * len(stage.map_ids)


@transaction.atomic
def publish(competition: Competition) -> None:
    """Who plays in a stage gives away the one before, so it seems not to have started until that is wholly out."""
    lock_competition(competition.pk)
    veiled = False
    for stage in Stage.objects.filter(competition=competition):
        if veiled and stage.public_state not in BEGUN:
            continue
        unreleased = stage.round_set.awaiting_release()
        if not stage.hidden:
            for round_ in stage.round_set.filter(released=False):
                release(round_)
        state = Stage.State.RUNNING if stage.state == Stage.State.FINISHED and unreleased.exists() else stage.state
        if state != stage.public_state:
            # Even the number of rounds being settled would tell that it has started.
            settled = stage.has_set_length and state in BEGUN and not competition.imported
            rounds = rounds_of(stage) if settled else stage.rounds
            Stage.objects.filter(pk=stage.pk).update(public_state=state, rounds=rounds)
            notify.competition_changed(competition.slug)
        veiled = state != Stage.State.FINISHED


def release(round_: Round) -> None:
    """Lift the embargo on a round: its results so far, and the rest as they come."""
    with transaction.atomic():
        competition = round_.stage.competition
        lock_competition(competition.pk)
        hidden = Round.objects.filter(pk=round_.pk, released=False)
        if not hidden.exists():
            return
        superseding.reconcile(round_.stage, releasing=round_)
        hidden.update(released=True)
        changes = Changes(round_.stage_id)
        matches = sorted(done_matches(round_), key=lambda match: match.ordinal)
        # In schedule order: the order in which hidden matches finished is a secret of its own.
        for match, position in zip(matches, next_feed_positions(competition.pk, len(matches)), strict=True):
            seats = list(match.seats.all())
            changes.count(match, seats, released=False, sign=-1)
            changes.count(match, seats, released=True)
            match.feed_position = position
        changes.save()
        Match.objects.bulk_update(matches, ["feed_position"], batch_size=500)
        notify.competition_changed(competition.slug)
