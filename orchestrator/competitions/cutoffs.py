"""Each entrant's own deadline, which an extension moves, and their cutoff, which is a late window after that."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Q

from orchestrator.models import Extension, Stage
from orchestrator.models.competitions import TAKES_NEW_VERSIONS

from .past_owners import PastOwners


@dataclass(frozen=True)
class Cutoffs:
    deadline: datetime
    """The stage's, for whoever has no extension."""
    window: timedelta
    penalty: float
    entrants: dict[int, datetime] = field(default_factory=dict)
    """The deadlines of those that have an extension."""
    people: dict[int, datetime] = field(default_factory=dict)
    """Likewise, for everyone who has one or shares a bot that does."""

    def deadline_of_entrant(self, entrant: int) -> datetime:
        return self.entrants.get(entrant, self.deadline)

    def deadline_of_person(self, user: int | None) -> datetime:
        return self.people.get(user or 0, self.deadline)

    def of_entrant(self, entrant: int) -> datetime:
        return self.deadline_of_entrant(entrant) + self.window

    def of_person(self, user: int | None) -> datetime:
        return self.deadline_of_person(user) + self.window

    @property
    def last(self) -> datetime:
        return max([self.deadline, *self.entrants.values(), *self.people.values()]) + self.window


def deadline_holder(stage: Stage) -> Stage | None:
    """The stage whose deadline, extensions and late policy this one goes by.

    Without a deadline of its own, what was pinned for an earlier stage stays pinned. A ladder or a continuous stage is
    open until the next stage's.
    """
    if stage.deadline:
        return stage
    stages = Stage.objects.filter(competition=stage.competition_id)
    if stage.takes_new_versions:
        holder = stages.filter(number=stage.number + 1).exclude(TAKES_NEW_VERSIONS).first()
    else:
        holder = stages.filter(Q(deadline__isnull=False) | TAKES_NEW_VERSIONS, number__lt=stage.number).last()
    return holder if holder and holder.deadline else None


def cutoffs_of(stage: Stage) -> Cutoffs | None:
    """None if it has no deadline."""
    holder = deadline_holder(stage)
    if holder is None or holder.deadline is None:
        return None
    cutoffs = Cutoffs(holder.deadline, timedelta(days=holder.late_days), holder.late_penalty)
    given = Extension.people.through.objects.filter(extension__stage=holder, extension__until__gt=holder.deadline)
    rows = list(given.order_by("extension__until").values_list("user", "extension__until", "extension__made_at"))
    if not rows:
        return cutoffs
    owners = PastOwners(stage.competition)
    for person, until, made_at in rows:
        cutoffs.people[person] = until
        for entrant in list(owners.today):
            # Someone who joins a team once the deadline has passed does not bring it their extension.
            if person in owners.at(entrant, max(holder.deadline, made_at)):
                cutoffs.entrants[entrant] = until
                cutoffs.people.update(dict.fromkeys(owners.today[entrant], until))
    return cutoffs


def own_deadline(stage: Stage, *, user: int | None = None, entrant: int | None = None) -> datetime | None:
    """The deadline of that entrant, or else that person, with any extension and without the late window."""
    cutoffs = cutoffs_of(stage)
    if cutoffs is None:
        return None
    return cutoffs.deadline_of_entrant(entrant) if entrant else cutoffs.deadline_of_person(user)


def awaited_until(stage: Stage) -> datetime | None:
    """The earliest that a stage which pins its entries can start. A gauntlet or solo stage waits for no latecomer."""
    cutoffs = cutoffs_of(stage)
    if cutoffs is None:
        return None
    return cutoffs.deadline if stage.has_set_matches and stage.take is None else cutoffs.last


def expects_latecomers(stage: Stage) -> bool:
    """A gauntlet or solo stage may yet have late versions to play, even if it has finished."""
    cutoffs = cutoffs_of(stage) if stage.has_set_matches and not stage.late_entries_closed else None
    return cutoffs is not None and cutoffs.last > cutoffs.deadline
