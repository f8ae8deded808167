"""Marking schemes, everyone's marks for an organiser, and the caller's own."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from ninja import Router
from pydantic import AliasPath, Field

from dashboard.analysis.gradebooks import gradebook_csv
from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Form, Name, Number, Prose, Shape, file_answer, query
from dashboard.api.stages import DONE, STAGE
from dashboard.middleware import Request
from orchestrator.commands import grades
from orchestrator.reads import grades as reads
from orchestrator.reads.competitions import header
from orchestrator.reads.grades import Scheme

router = Router(tags=["Courses"], auth=SIGNED_IN)

COMPETITION = "/competitions/{slug:slug}"


class MarksRelease(Form):
    released: bool = True


class NewOverride(Form):
    """Give either `student`, the id of a roster row, or `username`."""

    mark: Annotated[float, Field(ge=0, le=reads.MAX_POINTS)] | None
    """Null goes back to the scheme's."""
    reason: Prose = ""
    student: Name = ""
    username: Name = ""


class MarkedStage(Shape):
    number: int
    name: str
    out_of: float
    scheme: Scheme
    released: bool
    caveat: str
    """Why its marks may yet change."""


class RuleOutcome(Shape):
    rule: str
    reached: str
    points: float
    out_of: float


class Working(Shape):
    bot: str
    version: int | None
    outcomes: list[RuleOutcome]
    earned: float
    """Marks, before the penalty."""
    late_at: datetime | None
    days_late: int
    penalty: float
    note: str


class Override(Shape):
    mark: float
    reason: str


class StageMark(Shape):
    stage: int = Field(validation_alias=AliasPath("stage", "number"))
    mark: float | None
    working: Working | None
    """Null for a student without an account, and before the stage has begun."""
    override: Override | None


class PersonMarks(Shape):
    student: str
    """The id of their roster row, or empty."""
    student_id: str
    name: str
    email: str
    team: str
    section: str
    username: str
    total: float | None
    marks: list[StageMark]


class Gradebook(Shape):
    out_of: float
    stages: list[MarkedStage]
    people: list[PersonMarks]


class OwnMarks(Shape):
    stages: list[MarkedStage]
    marks: list[StageMark]
    """Only those that are released."""
    total: float
    out_of: float


@router.put(f"{STAGE}/scheme", response=DONE, summary="Set how a stage is marked")
def set_scheme(request: Request, slug: str, number: Number, body: Scheme) -> None:
    grades.set_scheme(request.viewer, slug, number, body)


@router.delete(f"{STAGE}/scheme", response=DONE, summary="Stop a stage counting for marks")
def remove_scheme(request: Request, slug: str, number: Number) -> None:
    grades.set_scheme(request.viewer, slug, number, None)


@router.put(f"{STAGE}/override", response=DONE, summary="Set one person's mark in place of the scheme's")
def override_mark(request: Request, slug: str, number: Number, body: NewOverride) -> None:
    grades.override_mark(request.viewer, slug, number, **body.model_dump())


@router.post(f"{STAGE}/release-marks", response=DONE, summary="Show each person their own mark, or hide them again")
def release_marks(request: Request, slug: str, number: Number, body: MarksRelease) -> None:
    grades.set_marks_released(request.viewer, slug, number, body.released)


@router.get(f"{COMPETITION}/gradebook", response=Gradebook, summary="Everyone's marks, hidden rounds included")
def get_gradebook(request: Request, slug: str) -> Any:
    return reads.gradebook(request.viewer, slug)


@router.get(
    f"{COMPETITION}/gradebook.csv",
    summary="The marks, for Canvas or Moodle to import",
    openapi_extra=file_answer("text/csv", "A row for each student"),
)
def export_gradebook(
    request: Request,
    slug: str,
    form: Annotated[Literal["canvas", "moodle", "full"], query("Whose columns.", alias="for")] = "full",
    total: Annotated[bool, query("One column for all stages, in place of one for each.")] = False,
) -> HttpResponse:
    lines = gradebook_csv(reads.gradebook(request.viewer, slug), header(request.viewer, slug).name, form, total)
    reads.record_download(request.viewer, slug)
    return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers={"Cache-Control": "private, no-cache"})


@router.get(f"{COMPETITION}/own-marks", response=OwnMarks, summary="The schemes, and your released marks")
def get_own_marks(request: Request, slug: str) -> Any:
    return reads.own_marks(request.viewer, slug)
