"""A competition's roster, for its organisers."""

from typing import Annotated, Any

from django.conf import settings
from ninja import File, Router
from ninja import Form as FormField
from ninja.files import UploadedFile
from pydantic import AfterValidator

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Form, Name, Shape
from dashboard.middleware import Request
from orchestrator.commands import students
from orchestrator.reads import students as reads
from workers.contract import MB

router = Router(tags=["Courses"], auth=SIGNED_IN)

ROSTER = "/competitions/{slug:slug}/roster"
Columns = Annotated[
    list[Name], FormField(default_factory=list, description="Such as `team=Groups`, in place of a guess.")
]


class Student(Shape):
    id: str
    """Ringside's own, for the calls about one student."""
    student_id: str
    name: str
    email: str
    team: str
    section: str
    canvas_id: str
    login: str
    username: str
    """Empty until they have joined."""
    matched_by: str
    """`link`, `address`, or empty."""
    invitation: Annotated[str, AfterValidator(lambda path: path and settings.SITE_URL + path)]
    """Their own link, until they have joined."""
    mail: str
    """What became of the last mail with that link: `queued`, `sent`, `failed`, or empty."""


class Roster(Shape):
    students: list[Student]
    others: list[str]
    """The usernames of contestants who are not on it."""


class RosterRow(Shape):
    row: int
    kind: str
    """`new`, `changed`, `same` or `problem`."""
    values: dict[str, str]
    note: str


class RosterPreview(Shape):
    headings: list[str]
    columns: dict[str, str]
    """Field -> the heading that it is read from."""
    obstacle: str
    rows: list[RosterRow]
    unlisted: list[str]


class RosterLoaded(Shape):
    added: int
    changed: int
    dropped: int
    skipped: int


class RosterSource(Form):
    source: Name
    """The slug of another competition that the caller organises."""


class Mailed(Shape):
    queued: int


def _content(file: UploadedFile) -> bytes:
    return bytes(file.read(reads.MAX_MB * MB + 1))


def _mapping(columns: list[str]) -> dict[str, str]:
    return {field: heading for field, _, heading in (column.partition("=") for column in columns)}


@router.get(ROSTER, response=Roster, summary="The roster, with accounts and invitation links")
def get_roster(request: Request, slug: str) -> Any:
    return reads.class_list(request.viewer, slug)


@router.post(f"{ROSTER}/preview", response=RosterPreview, summary="What loading a CSV or XLSX file would do")
def preview_roster(request: Request, slug: str, file: File[UploadedFile], column: Columns) -> Any:
    return reads.preview(request.viewer, slug, _content(file), _mapping(column))


@router.post(ROSTER, response=RosterLoaded, summary="Add to the roster and update it, from a CSV or XLSX file")
def load_roster(
    request: Request,
    slug: str,
    file: File[UploadedFile],
    column: Columns,
    drop_unlisted: FormField[bool] = False,
    skip_problems: FormField[bool] = False,
) -> Any:
    return students.load_roster(
        request.viewer, slug, _content(file), _mapping(column), drop_unlisted=drop_unlisted, skip_problems=skip_problems
    )


@router.post(f"{ROSTER}/copy", response={204: None}, summary="Copy another competition's roster, with its accounts")
def copy_roster(request: Request, slug: str, body: RosterSource) -> None:
    students.copy_roster(request.viewer, slug, body.source)


@router.post(f"{ROSTER}/mail", response=Mailed, summary="Mail their links to those who have yet to join")
def mail_invitations(request: Request, slug: str) -> Any:
    return {"queued": students.mail_invitations(request.viewer, slug)}


@router.delete(f"{ROSTER}/students/{{slug:student}}", response={204: None}, summary="Take a student off the roster")
def drop_student(request: Request, slug: str, student: str) -> None:
    students.drop_student(request.viewer, slug, student)


@router.post(
    f"{ROSTER}/students/{{slug:student}}/unmatch",
    response={204: None},
    summary="Part a student from their account, and make a new invitation link",
)
def unmatch_student(request: Request, slug: str, student: str) -> None:
    students.unmatch_student(request.viewer, slug, student)
