"""Releasing hidden rounds. What has been seen cannot be hidden again, so there is no undo."""

from django.db import transaction
from django.utils import timezone

from orchestrator.access import Viewer, one
from orchestrator.competitions import embargo, rulings
from orchestrator.competitions.archiving import lock_unarchived
from orchestrator.errors import Invalid
from orchestrator.infra import outbox
from orchestrator.models import Notice, Round, Stage


def release_round(actor: Viewer, slug: str, number: int, through: int | None = None) -> int:
    """Release the next hidden round, or all up to `through`, which is safe to repeat. Returns the last one's number."""
    stage = _releasable(actor, slug, number)
    hidden = stage.round_set.filter(released=False)
    if through is None:
        through = hidden.awaiting_release().values_list("number", flat=True).first()
    if through is None:
        raise Invalid(f"{stage.name} has no hidden round just now.")
    if not 1 <= through <= stage.planned_rounds:
        raise Invalid(f"{stage.name} has no round {through} yet.")
    _release(actor, stage, list(hidden.filter(number__lte=through)))
    return through


def lift_embargo(actor: Viewer, slug: str, number: int) -> None:
    """Release everything so far. What is left is played in public."""
    stage = _releasable(actor, slug, number)
    _release(actor, stage, list(stage.round_set.filter(released=False)))
    with transaction.atomic():
        lock_unarchived(stage.competition)
        if Stage.objects.filter(pk=stage.pk, hidden=True).update(hidden=False):
            rulings.record(actor, stage.competition, "release", f"Released all of {stage.name}.", lifted=number)
            embargo.publish(stage.competition)


def _releasable(actor: Viewer, slug: str, number: int) -> Stage:
    competition = rulings.open_competition(actor, slug)
    stage = one(competition.stages.all(), number=number)
    if stage.state not in embargo.BEGUN:
        raise Invalid(f"{stage.name} has not begun.")
    if stage.public_state not in embargo.BEGUN:
        before = competition.stages.filter(number__lt=number).exclude(public_state=Stage.State.FINISHED)
        raise Invalid(f"Release all of {before[0].name} first: who plays in {stage.name} would give it away.")
    return stage


def _release(actor: Viewer, stage: Stage, rounds: list[Round]) -> None:
    if not rounds:
        return
    # Each round in a short transaction of its own; the last with all that follows from it.
    for round_ in rounds[:-1]:
        embargo.release(round_)
    with transaction.atomic():
        embargo.release(rounds[-1])
        embargo.publish(stage.competition)
        what = f"“{rounds[0]}”" if len(rounds) == 1 else f"rounds {rounds[0].number} to {rounds[-1].number}"
        rulings.record(actor, stage.competition, "release", f"Released {what} of {stage.name}.")
        _tell_of_release(stage, f"release:{stage.pk}:{rounds[-1].number}", what)


def _tell_of_release(stage: Stage, key: str, what: str) -> None:
    """It names no result, which would spoil the replays on Present."""
    competition = stage.competition
    title = f"{competition.name}: results of {stage.name} are released"
    path = f"/c/{competition.slug}/?stage={stage.number}"
    outbox.post(competition, key, "results.released", title, text=f"Released {what}.", path=path)
    # Finals are released a round at a time, and one notice a day is enough.
    daily = f"release:{stage.pk}:{timezone.localdate(timezone=timezone.get_default_timezone())}"
    outbox.tell(
        outbox.contestants_of(competition), daily, Notice.Kind.RELEASE, title, path=path, competition=competition
    )
