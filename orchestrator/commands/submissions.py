"""The record of forms that have been sent. A key cannot be guessed, so holding it is the only right needed."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from orchestrator.models import Submission

KEPT_FOR = timedelta(days=14)


def begin(key: str) -> str | None:
    """None if the caller is the first. Otherwise the page that the first led to, or "" while it is under way."""
    submission, is_first = Submission.objects.get_or_create(key=key)
    return None if is_first else submission.location


@transaction.atomic
def finish(key: str, location: str) -> None:
    Submission.objects.filter(key=key).update(location=location)
    Submission.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def forget(key: str) -> None:
    """The form may be sent again."""
    Submission.objects.filter(key=key).delete()
