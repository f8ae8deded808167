"""Moving a stage's deadline, its start and its end. Every move goes on record."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from orchestrator.access import Viewer, one
from orchestrator.competitions import pinning, rulings, stages
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, notify
from orchestrator.models import Stage

TIMES = {"deadline": "deadline", "starts_at": "start", "ends_at": "end"}
JUST_NOW = timedelta(minutes=2)
"""A form has whole minutes, so a time this recent means now."""


@arrival.fixed()
@transaction.atomic
def reschedule(
    actor: Viewer,
    slug: str,
    number: int,
    *,
    deadline: datetime | None,
    starts_at: datetime | None,
    ends_at: datetime | None,
    reason: str = "",
) -> None:
    """A deadline can move until a stage has pinned its entries by it. A ladder that has closed can open again."""
    competition = competition_to_change(actor, slug)
    stages.take_back_starts(competition)
    stage = one(competition.stages.all(), number=number)
    move_times(actor, stage, {"deadline": deadline, "starts_at": starts_at, "ends_at": ends_at}, reason)


def move_times(
    actor: Viewer, stage: Stage, times: Mapping[str, datetime | None], reason: str = "", on_record: bool = True
) -> None:
    """Call in a transaction. Off the record, a start in the past just means at once."""
    competition = competition_to_change(actor, stage.competition.slug)
    now = timezone.now()
    moves = []
    begun = list(competition.stages.exclude(state=Stage.State.PENDING))
    before = [_limits(other) for other in begun]
    for name, new in times.items():
        old = getattr(stage, name)
        if new in (old, old and old.replace(second=0, microsecond=0)):
            continue
        if name == "starts_at" and stage.state != Stage.State.PENDING:
            raise Invalid(f"{stage.name} has already started.")
        if new and new < arrival.time() - JUST_NOW and (name != "starts_at" or on_record):
            raise Invalid(f"The new {TIMES[name]} is in the past. It must not undo what was done in good time.")
        setattr(stage, name, new and max(new, now))
        moves.append(_move(stage, TIMES[name], old, getattr(stage, name)))
    stage.save(update_fields=list(TIMES))
    _check_times(stage)
    if moves:
        competition.stages.update(late_entries_closed=False)

    for other, limits in zip(competition.stages.exclude(state=Stage.State.PENDING), before, strict=True):
        if _limits(other) == limits:
            continue
        if not other.takes_new_versions or other != begun[-1]:
            raise Invalid(f"{begun[-1].name} has started and its entries are pinned, so that time cannot move.")
        Stage.objects.filter(pk=other.pk).update(finished_at=None)
        stages.reopen(other)
    if moves and on_record:
        rulings.record(actor, competition, "deadline", " ".join(moves), reason)
        notify.competition_changed(competition.slug)


def _check_times(stage: Stage) -> None:
    if stage.is_ladder:
        if stage.deadline and stage.ends_at and stage.ends_at < stage.deadline:
            raise Invalid(f"{stage.name} would end before its deadline.")
        if stage.starts_at and (closing := stage.ends_at or stage.deadline) and closing <= stage.starts_at:
            raise Invalid(f"{stage.name} would close before it starts.")
    elif stage.ends_at:
        raise Invalid("Only a ladder ends at a set time. Other stages end when their matches have been played.")
    elif stage.continuous:
        if stage.deadline and stage.starts_at and stage.deadline <= stage.starts_at:
            raise Invalid(f"{stage.name} would close before it starts.")
    elif stage.deadline and stage.starts_at and stage.starts_at < stage.deadline - JUST_NOW:
        raise Invalid(f"{stage.name} would start before its deadline. Move the start as well.")


def _limits(stage: Stage) -> tuple[datetime | None, datetime | None]:
    return pinning.deadline_of(stage), stage.ends_at


def _move(stage: Stage, what: str, old: datetime | None, new: datetime | None) -> str:
    def utc(moment: datetime) -> str:
        return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"

    if old is None or new is None:
        return f"Set the {what} of {stage.name} to {utc(new)}." if new else f"Removed the {what} of {stage.name}."
    if new < old:
        verb = "Brought forward"
    elif what == "start":
        verb = "Put off"
    else:
        verb = "Extended"
    return f"{verb} the {what} of {stage.name} from {utc(old)} to {utc(new)}."
