"""Marks by the stages' schemes: everyone's for an organiser, and one's own once they are released.

`marks.py` has the results that they are made from.
"""

from dataclasses import dataclass

from orchestrator import access, audit
from orchestrator.access import Viewer
from orchestrator.competitions import references
from orchestrator.competitions.cutoffs import cutoffs_of, expects_latecomers
from orchestrator.competitions.roster import roster_of
from orchestrator.competitions.scope import Scope, scope_of
from orchestrator.courses import grading
from orchestrator.courses.grading import NO_BOT, Working
from orchestrator.courses.scheme import MAX_POINTS, MAX_RULES, MarkRule, Scheme
from orchestrator.errors import NotFound
from orchestrator.models import Competition, MarkOverride, Stage, Student

__all__ = ["MAX_POINTS", "MAX_RULES", "MarkRule", "Scheme"]


@dataclass(frozen=True)
class MarkedStage:
    number: int
    name: str
    scheme: Scheme | None
    rules: list[tuple[str, float]]
    """Each in words, with its points."""
    late_penalty: float
    released: bool
    begun: bool
    is_solo: bool
    references: list[tuple[str, str]]
    """Each as a rule names it, with its bot's name."""
    caveat: str
    """Why its marks may yet change."""
    obstacle: str
    """Why they cannot be released."""
    has_hidden_rounds: bool = False
    """Told only to organisers."""

    @property
    def out_of(self) -> float:
        return self.scheme.out_of if self.scheme else 0


@dataclass(frozen=True)
class Override:
    mark: float
    reason: str


@dataclass(frozen=True)
class StageMark:
    stage: MarkedStage
    working: Working | None
    """None for a student without an account, and before the stage has begun."""
    override: Override | None

    @property
    def mark(self) -> float | None:
        if self.override:
            return self.override.mark
        return self.working.mark if self.working else None


@dataclass(frozen=True)
class PersonMarks:
    student: str
    """The id of their roster row, if they have one."""
    username: str
    marks: list[StageMark]
    student_id: str = ""
    name: str = ""
    email: str = ""
    team: str = ""
    section: str = ""
    canvas_id: str = ""
    login: str = ""

    @property
    def awaits_play(self) -> bool:
        return any(each.working and each.working.is_awaited and not each.override for each in self.marks)

    @property
    def label(self) -> str:
        return self.name or self.username or self.student_id or self.email or self.login or self.canvas_id

    @property
    def total(self) -> float | None:
        given = [each.mark for each in self.marks if each.mark is not None]
        return round(sum(given), 2) if given else None


@dataclass(frozen=True)
class Gradebook:
    stages: list[MarkedStage]
    """Those that count for marks."""
    people: list[PersonMarks]

    @property
    def out_of(self) -> float:
        return round(sum(stage.out_of for stage in self.stages), 2)

    @property
    def has_roster(self) -> bool:
        return any(person.student for person in self.people)

    def person(self, student: str = "", username: str = "") -> PersonMarks:
        for person in self.people:
            if (student and person.student == student) or (username and person.username == username):
                return person
        raise NotFound


@dataclass(frozen=True)
class OwnMarks:
    stages: list[MarkedStage]
    marks: list[StageMark]
    """For the stages whose marks are released."""

    @property
    def total(self) -> float:
        return round(sum(each.mark or 0 for each in self.marks), 2)

    @property
    def out_of(self) -> float:
        return round(sum(each.stage.out_of for each in self.marks), 2)

    @property
    def to_come(self) -> list[MarkedStage]:
        marked = {each.stage.number for each in self.marks}
        return [stage for stage in self.stages if stage.number not in marked]


def stages(viewer: Viewer, slug: str) -> list[MarkedStage]:
    """Every stage, whether or not it counts for marks."""
    competition = access.competition_to_organise(viewer, slug)
    return [_described(scope_of(viewer, slug, stage.number)) for stage in competition.stages.all()]


def gradebook(viewer: Viewer, slug: str) -> Gradebook:
    """It includes hidden rounds. The roster comes first, and then any other contestant."""
    competition = access.competition_to_organise(viewer, slug)
    sheets = [_Sheet(scope_of(viewer, slug, number)) for number in _marked(competition)]
    students = list(competition.students.select_related("user"))
    people = [
        PersonMarks(
            row.public_id,
            row.user.username if row.user else "",
            [sheet.mark_of(row.user_id, row) for sheet in sheets],
            *(row.student_id, row.name, row.email, row.team, row.section, row.canvas_id, row.login),
        )
        for row in students
        if not row.dropped
    ]
    dropped = {row.user_id: row for row in students if row.dropped}
    others = set(competition.memberships.values_list("user", flat=True))
    eligible = set(competition.entrants.filter(eligible=True).values_list("pk", flat=True))
    roster = roster_of(competition)
    others.update(owner for key, credit in roster.credits.items() if key in eligible for owner in credit.owners)
    others -= {row.user_id for row in students if not row.dropped}
    others -= set(competition.organisers.values_list("pk", flat=True))
    others -= set(competition.removals.values_list("user", flat=True))
    people += [
        PersonMarks("", person.username, [sheet.mark_of(key, dropped.get(key)) for sheet in sheets])
        for key, person in roster.people.items()
        if key in others
    ]
    people.sort(key=lambda person: (not person.student, person.label.casefold()))
    return Gradebook([sheet.stage for sheet in sheets], people)


def record_download(viewer: Viewer, slug: str) -> None:
    """For the audit log, once a file of marks has been made."""
    audit.record(viewer, access.competition_to_organise(viewer, slug), "Downloaded everyone’s marks.")


def own_marks(viewer: Viewer, slug: str) -> OwnMarks:
    """Worked out as a spectator sees the competition, whoever asks, so that nothing hidden can show through."""
    competition = access.access_to(viewer, slug).competition
    scopes = [scope_of(Viewer(guest_of=competition.pk), slug, number) for number in _marked(competition)]
    marks = []
    if user := viewer.user_id:
        student = competition.students.filter(user=user).first()
        marks = [_Sheet(scope).mark_of(user, student) for scope in scopes if scope.row.marks_released]
        takes_part = competition.memberships.filter(user=user).exists()
        if not (takes_part or any(each.override or (each.working and each.working.bot) for each in marks)):
            marks = []
    return OwnMarks([_described(scope) for scope in scopes], marks)


def release_obstacle(stage: Stage) -> str:
    if stage.marking is None:
        return f"{stage.name} does not count for marks."
    if stage.state != Stage.State.FINISHED:
        return f"The marks of {stage.name} can be released once it has finished."
    if stage.public_state != Stage.State.FINISHED or stage.round_set.awaiting_release().exists():
        return f"The marks of {stage.name} would give hidden results away. Release the rounds first."
    return ""


def _marked(competition: Competition) -> list[int]:
    return [stage.number for stage in competition.stages.all() if stage.marking]


class _Sheet:
    """One stage's marks."""

    def __init__(self, scope: Scope) -> None:
        self.stage = _described(scope)
        self.workings = grading.workings(scope, self.stage.scheme) if self.stage.scheme and self.stage.begun else {}
        self.overrides = {(row.student_id, row.user_id): row for row in MarkOverride.objects.filter(stage=scope.row)}

    def mark_of(self, user: int | None, student: Student | None) -> StageMark:
        row = self.overrides.get((student.pk if student else None, None)) or self.overrides.get((None, user))
        working = self.workings.get(user, Working(note=NO_BOT)) if user and self.stage.begun else None
        return StageMark(self.stage, working, Override(row.mark, row.reason) if row else None)


def _described(scope: Scope) -> MarkedStage:
    stage = scope.row
    scheme = grading.scheme_of(stage)
    cutoffs = cutoffs_of(stage)
    return MarkedStage(
        number=stage.number,
        name=stage.name,
        scheme=scheme,
        rules=[(grading.in_words(rule, stage), rule.points) for rule in scheme.rules] if scheme else [],
        late_penalty=cutoffs.penalty if cutoffs and cutoffs.window else 0,
        released=stage.marks_released,
        begun=scope.stage.begun,
        is_solo=scope.stage.is_solo,
        references=[(references.name_of(entrant), entrant.bot.name) for entrant in references.entrants(stage)],
        caveat=_caveat(scope),
        obstacle=release_obstacle(stage) if scope.sight.sees_hidden else "",
        has_hidden_rounds=scope.sight.sees_hidden and stage.round_set.awaiting_release().exists(),
    )


def _caveat(scope: Scope) -> str:
    if not scope.stage.begun:
        return ""
    if scope.stage.state != Stage.State.FINISHED:
        return "It is still being played, so its marks may change."
    # That somebody has an extension is no business of the other entrants.
    if scope.sight.sees_hidden and expects_latecomers(scope.row):
        return "An extension or the late window is still open, so its marks may change."
    return ""
