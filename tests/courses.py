"""Steps of a course, on top of the factories, in the competition `cup`."""

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import students
from orchestrator.models import Student, User
from tests.factories import make_user


def load(text, **options):
    return students.load_roster(SYSTEM, "cup", text.encode(), **options)


def accept(username, student_id):
    """That person, who is made if need be, opens that student's link. Returns the actor."""
    actor = viewer_of(User.objects.filter(username=username).first() or make_user(username))
    students.accept_invitation(actor, Student.objects.get(student_id=student_id).join_code)
    return actor
