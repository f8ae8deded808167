"""A stage's marking scheme, marks that an organiser sets in its place, and their release."""

from django.db import transaction
from django.db.models import Q

from orchestrator import audit
from orchestrator.access import Viewer, one
from orchestrator.competitions import rulings
from orchestrator.courses import grading
from orchestrator.courses.scheme import MAX_POINTS, Scheme
from orchestrator.errors import Invalid
from orchestrator.infra import notify, outbox
from orchestrator.models import Competition, Notice, Stage, Student, User
from orchestrator.reads.grades import release_obstacle

from .stages import locked_stage


@transaction.atomic
def set_scheme(actor: Viewer, slug: str, number: int, scheme: Scheme | None) -> None:
    """At any time, even after release. Without one, the stage does not count for marks; its overrides are kept."""
    stage = locked_stage(actor, slug, number)
    stage.marking = grading.fitted(scheme, stage).model_dump(exclude_defaults=True) if scheme else None
    stage.marks_released = stage.marks_released and scheme is not None
    stage.save(update_fields=["marking", "marks_released"])
    summary = f"Set the marking scheme of {stage.name}." if scheme else f"Removed the marking scheme of {stage.name}."
    audit.record(actor, stage.competition, summary)
    notify.competition_changed(slug)


@transaction.atomic
def set_marks_released(actor: Viewer, slug: str, number: int, released: bool) -> None:
    """Each person then sees their own mark and how it was made. It goes on following rulings and overrides."""
    stage = locked_stage(actor, slug, number)
    if released == stage.marks_released:
        return
    if released and (obstacle := release_obstacle(stage)):
        raise Invalid(obstacle)
    Stage.objects.filter(pk=stage.pk).update(marks_released=released)
    audit.record(actor, stage.competition, f"{'Released' if released else 'Hid'} the marks of {stage.name}.")
    if released:
        competition = stage.competition
        outbox.tell(
            outbox.contestants_of(competition).exclude(organised=competition),
            f"marks:{stage.pk}",
            Notice.Kind.RELEASE,
            f"Your mark for {stage.name} in {competition.name} is out",
            path=f"/c/{slug}/marks/",
            competition=competition,
        )
        title = f"{competition.name}: the marks for {stage.name} are out"
        outbox.post(competition, f"marks:{stage.pk}", "marks.released", title, path=f"/c/{slug}/marks/")


@transaction.atomic
def override_mark(
    actor: Viewer,
    slug: str,
    number: int,
    mark: float | None,
    reason: str = "",
    *,
    student: str = "",
    username: str = "",
) -> None:
    """For a roster row, by its id, or for a contestant. No penalty is taken from it. None goes back to the scheme."""
    stage = locked_stage(actor, slug, number)
    row, user = _holder(stage.competition, student, username)
    if stage.marking is None:
        raise Invalid(f"{stage.name} does not count for marks. Give it a scheme first.")
    stage.mark_overrides.filter(Q(student=row or 0) | Q(user=user or 0)).delete()
    whose = user.username if user else "a student with no account"
    if mark is None:
        summary = f"Gave {whose} the scheme’s mark again for {stage.name}."
    else:
        if not 0 <= mark <= MAX_POINTS:
            raise Invalid(f"A mark is from 0 to {MAX_POINTS:,}.")
        if not (reason := rulings.clean_reason(reason, required=False)):
            raise Invalid("Give a reason. The student sees it with their mark.")
        stage.mark_overrides.create(student=row, user=None if row else user, mark=round(mark, 2), reason=reason)
        summary = f"Set the mark of {whose} for {stage.name} to {round(mark, 2):g}."
    audit.record(actor, stage.competition, summary, about=user)


def _holder(competition: Competition, student: str, username: str) -> tuple[Student | None, User | None]:
    if bool(student) == bool(username):
        raise Invalid("Name one student or one username.")
    if student:
        row = one(competition.students.all(), public_id=student)
        return row, row.user
    if user := outbox.contestants_of(competition).filter(username__iexact=username.strip()).first():
        return competition.students.filter(user=user).first(), user
    raise Invalid(f"{competition.name} has no contestant called {username}.")
