"""A student's own invitation link, mailed to the address on the roster."""

from django.conf import settings

from orchestrator.infra.outbox import INVITATION
from orchestrator.models import Delivery, Student

from . import mail
from .failures import NotSent


def send(delivery: Delivery) -> None:
    waiting = Student.objects.filter(user=None, dropped=False, competition__archived_at=None).exclude(email="")
    student = waiting.filter(public_id=delivery.key.removeprefix(INVITATION)).first()
    if not (settings.MAIL_CONFIGURED and student):
        raise NotSent("The student no longer needs it.", for_good=True)
    title = f"You are invited to {student.competition.name}"
    paragraphs = [
        f"{title}.",
        "Open this link to join. It ties your account to your marks, so do not pass it on.",
        settings.SITE_URL + student.invitation,
    ]
    mail.deliver(delivery, student.email, title, paragraphs)
