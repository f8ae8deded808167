"""Deadlines that differ from person to person: each one's own, and all of them for an organiser."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.competitions.cutoffs import Cutoffs, cutoffs_of
from orchestrator.infra import arrival, outbox
from orchestrator.models import Bot, Competition, Extension, Stage, Team

MAX_DAYS = 365


@dataclass(frozen=True)
class Deadline:
    stage: str
    at: datetime
    """The viewer's own."""
    passed: bool
    extended_from: datetime | None = None
    """Everyone else's, if the viewer has an extension."""
    late_until: datetime | None = None
    late_penalty: float = 0
    """The percentage of the stage's marks that each day costs."""

    @property
    def in_late_window(self) -> bool:
        return self.passed and self.late_until is not None and arrival.time() < self.late_until


@dataclass(frozen=True)
class Granted:
    id: str
    team: str
    usernames: list[str]
    names: list[str]
    """From the roster."""
    until: datetime
    reason: str


@dataclass(frozen=True)
class Leniency:
    """What one stage allows after its deadline."""

    number: int
    name: str
    deadline: datetime
    late_days: int
    late_penalty: float
    extensions: list[Granted]
    plays_later: bool
    """It starts on time, and plays latecomers afterwards. Any other stage waits for them."""
    obstacle: str
    """Why it can give no more time."""


@dataclass(frozen=True)
class Candidates:
    people: list[tuple[str, str]]
    """Each username, with the name on the roster."""
    teams: list[str]


def own_deadlines(viewer: Viewer, slug: str) -> list[Deadline]:
    return deadlines_in(access.access_to(viewer, slug).competition, viewer.user_id)


def deadlines_in(competition: Competition, user: int | None) -> list[Deadline]:
    """For other reads, which must know that this person may see the competition."""
    return [
        _deadline(stage.name, cutoffs, cutoffs.deadline_of_person(user))
        for stage in competition.stages.exclude(deadline=None)
        if (cutoffs := cutoffs_of(stage))
    ]


def late_windows(viewer: Viewer, bot: Bot) -> list[Deadline]:
    """For other reads, which must know that the viewer keeps the bot: where an upload would now be late, and count."""
    entered = bot.entrants.filter(competition__in=access.visible_competitions(viewer), withdrawn_at=None)
    entrants = dict(entered.filter(competition__archived_at=None).values_list("competition", "pk"))
    found = []
    for stage in Stage.objects.filter(competition__in=entrants, late_days__gt=0).exclude(deadline=None):
        if cutoffs := cutoffs_of(stage):
            own = cutoffs.deadline_of_entrant(entrants[stage.competition_id])
            found.append(_deadline(f"{stage.name} in {stage.competition.name}", cutoffs, own))
    return [deadline for deadline in found if deadline.in_late_window]


def _deadline(name: str, cutoffs: Cutoffs, own: datetime) -> Deadline:
    return Deadline(
        stage=name,
        at=own,
        passed=own <= arrival.time(),
        extended_from=cutoffs.deadline if own > cutoffs.deadline else None,
        late_until=own + cutoffs.window if cutoffs.window else None,
        late_penalty=cutoffs.penalty if cutoffs.window else 0,
    )


def leniencies(viewer: Viewer, slug: str) -> list[Leniency]:
    """One for each stage that has a deadline of its own."""
    competition = access.competition_to_organise(viewer, slug)
    names = dict(competition.students.values_list("user", "name"))
    return [
        Leniency(
            number=stage.number,
            name=stage.name,
            deadline=stage.deadline,
            late_days=stage.late_days,
            late_penalty=stage.late_penalty,
            extensions=[_granted(row, names) for row in stage.extensions.prefetch_related("people").order_by("pk")],
            plays_later=stage.has_set_matches and (stage.take is None or stage.continuous),
            obstacle=late_obstacle(stage),
        )
        for stage in competition.stages.all()
        if stage.deadline
    ]


def _granted(extension: Extension, names: dict[int, str]) -> Granted:
    people = sorted(extension.people.all(), key=lambda person: person.username.casefold())
    return Granted(
        id=extension.public_id,
        team=extension.team,
        usernames=[person.username for person in people],
        names=[names[person.pk] for person in people if names.get(person.pk)],
        until=extension.until,
        reason=extension.reason,
    )


def late_obstacle(stage: Stage) -> str:
    if stage.has_set_matches or stage.state == Stage.State.PENDING:
        return ""
    if stage.is_ladder:
        return f"{stage.name} has closed, so it can give no more time." if stage.finished_at else ""
    return f"{stage.name} has started, and its bots play one another, so it can give no more time."


def candidates(viewer: Viewer, slug: str) -> Candidates:
    competition = access.competition_to_organise(viewer, slug)
    names = dict(competition.students.values_list("user", "name"))
    present = outbox.contestants_of(competition).filter(deleted_at=None)
    people = [(username, names.get(key, "")) for key, username in present.values_list("pk", "username")]
    people.sort(key=lambda person: (person[1] or person[0]).casefold())
    return Candidates(people, sorted(teams_in(competition).values_list("name", flat=True), key=str.casefold))


def teams_in(competition: Competition) -> QuerySet[Team]:
    entered = Q(pk__in=competition.entrants.filter(eligible=True).values("bot__team"))
    return Team.objects.filter(entered | Q(pk__in=competition.students.values("site_team")))
