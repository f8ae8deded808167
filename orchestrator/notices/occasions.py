"""Occasions that no command causes: a deadline draws near, a bot keeps failing, a stage begins or ends.

Each looks only at what has been released, and can be run any number of times.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from orchestrator.access import Viewer, own_bots
from orchestrator.competitions.cutoffs import cutoffs_of
from orchestrator.infra import outbox
from orchestrator.models import Competition, Entry, EntryTally, Notice, Stage, User, Webhook

WARNING = timedelta(days=1)
"""How long before a deadline."""
MIN_FAULTS = 3
"""A bot keeps crashing once it has so many faults in a stage, in at least half of its games."""
FAULTS = {"crashes": "crashes", "timeouts": "timeouts", "illegals": "illegal moves", "memory_overruns": "out of memory"}
MILESTONES = {Stage.State.RUNNING: ("stage.started", "has begun"), Stage.State.FINISHED: ("stage.finished", "is over")}


def warn_of_deadlines() -> None:
    now = timezone.now()
    near = (now, now + WARNING)
    stages = Stage.objects.filter(Q(deadline__range=near) | Q(extensions__until__range=near), deadline__isnull=False)
    for stage in stages.filter(competition__archived_at=None).select_related("competition").distinct():
        competition = stage.competition
        assert stage.deadline
        path = f"/c/{competition.slug}/enter/"
        if now < stage.deadline <= now + WARNING:
            title = f"{competition.name}: the deadline of {stage.name} is {_written(stage.deadline)}"
            outbox.post(competition, _deadline_key(stage.deadline, competition), "deadline.near", title, path=path)
        for person, deadline in _own_deadlines(stage):
            if now < deadline <= now + WARNING and not _has_entered(person, competition):
                outbox.tell(
                    User.objects.filter(pk=person),
                    _deadline_key(deadline, competition),
                    Notice.Kind.DEADLINE,
                    f"You have no working bot in {competition.name}",
                    text=f"Your deadline for {stage.name} is {_written(deadline)}.",
                    path=path,
                    competition=competition,
                )


def warn_of_crashes() -> None:
    just_ended = Q(public_state=Stage.State.FINISHED, finished_at__gt=timezone.now() - timedelta(days=1))
    stages = Stage.objects.filter(Q(public_state=Stage.State.RUNNING) | just_ended, competition__imported=False)
    for stage in stages.select_related("competition"):
        tallies = EntryTally.objects.filter(stage=stage, released=True, entry__active=True).values("entry")
        sums: QuerySet[Any] = tallies.annotate(**{f"all_{column}": Sum(column) for column in ("games", *FAULTS)})
        counted = sums.annotate(faults=sum(F(f"all_{column}") for column in FAULTS))
        for row in counted.filter(faults__gte=MIN_FAULTS, all_games__lte=2 * F("faults")):
            _tell_of_faults(stage, row)


def post_milestones() -> None:
    for webhook in Webhook.objects.filter(competition__archived_at=None).select_related("competition"):
        competition = webhook.competition
        for key, stage in milestones(competition):
            kind, words = MILESTONES[Stage.State(stage.public_state)]
            path = f"/c/{competition.slug}/?stage={stage.number}"
            outbox.post(competition, key, kind, f"{competition.name}: {stage.name} {words}", path=path)


def milestones(competition: Competition) -> Iterator[tuple[str, Stage]]:
    """Each stage that the public knows to have begun or ended, with the key of that occasion."""
    for stage in competition.stages.filter(public_state__in=MILESTONES):
        yield f"stage:{stage.pk}:{stage.public_state}", stage


def _own_deadlines(stage: Stage) -> Iterator[tuple[int, datetime]]:
    cutoffs = cutoffs_of(stage)
    assert cutoffs
    people = outbox.contestants_of(stage.competition).exclude(organised=stage.competition)
    for person in people.values_list("pk", flat=True):
        yield person, cutoffs.deadline_of_person(person)


def _has_entered(person: int, competition: Competition) -> bool:
    working = own_bots(Viewer(person)).filter(retired_at=None, current__isnull=False)
    return competition.entrants.filter(bot__in=working, withdrawn_at=None).exists()


def _deadline_key(deadline: datetime, competition: Competition) -> str:
    """A deadline that moves is a new occasion, and two stages with the same deadline are one."""
    return f"deadline:{competition.pk}:{deadline.timestamp():.0f}"


def _written(moment: datetime) -> str:
    local = moment.astimezone(timezone.get_default_timezone())
    return f"{local:%A} {local.day} {local:%B} at {local:%H:%M %Z}"


def _tell_of_faults(stage: Stage, sums: dict[str, int]) -> None:
    entry = Entry.objects.select_related("entrant__bot", "version__bot").get(pk=sums["entry"])
    competition = stage.competition
    kinds = ", ".join(f"{words} {count:,}" for column, words in FAULTS.items() if (count := sums[f"all_{column}"]))
    outbox.tell(
        outbox.owners_of(entry.entrant.bot).exclude(pk__in=competition.removals.values("user")),
        f"crashes:{stage.pk}:{entry.version_id}",
        Notice.Kind.CRASHES,
        f"{entry.version} keeps failing in {competition.name}",
        text=f"It had a fault in {sums['faults']:,} of its {sums['all_games']:,} games in {stage.name}: {kinds}.",
        path=f"/c/{competition.slug}/bots/{entry.entrant.handle}/?stage={stage.number}",
        competition=competition,
    )
