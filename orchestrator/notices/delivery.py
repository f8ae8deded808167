"""The queue of mails and posts. Each goes at least once, and two coordinators can share the work."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from orchestrator.infra import resting
from orchestrator.infra.outbox import INVITATION
from orchestrator.models import Delivery

from . import invitations, mail, occasions, webhooks
from .failures import NotSent

log = logging.getLogger(__name__)

RETRY_SECONDS = (10, 60, 300, 1800, 2 * 3600, 6 * 3600, 12 * 3600)
HELD = timedelta(minutes=5)
"""If its sender dies, a delivery is due again after so long."""
BATCH = 100
SEND_SECONDS = 2
LOOK_SECONDS = 30


def send_mails() -> None:
    _send_due(Q(notice__isnull=False), mail.send)
    _send_due(Q(key__startswith=INVITATION), invitations.send)


def send_posts() -> None:
    _send_due(Q(webhook__isnull=False), webhooks.send)


def start(stop: threading.Event) -> list[threading.Thread]:
    """A thread for each, so that a mail server which hangs holds up no post, and neither holds up a pass."""
    jobs = {
        "mail": (SEND_SECONDS, [send_mails]),
        "webhooks": (SEND_SECONDS, [occasions.post_milestones, send_posts]),
        "occasions": (LOOK_SECONDS, [occasions.warn_of_deadlines, occasions.warn_of_crashes]),
    }
    threads = [
        threading.Thread(target=_repeat, args=[stop, *job], name=name, daemon=True) for name, job in jobs.items()
    ]
    for thread in threads:
        thread.start()
    return threads


def _repeat(stop: threading.Event, pause: float, steps: list[Callable[[], None]]) -> None:
    while not resting.pause(stop, pause):
        for step in steps:
            try:
                step()
            except Exception:
                log.exception("Notices could not be looked after, and will be tried again.")
                connection.close()
                stop.wait(LOOK_SECONDS)
    connection.close()


def _send_due(kind: Q, send: Callable[[Delivery], None]) -> None:
    due = Delivery.objects.filter(kind, due_at__lte=timezone.now()).order_by("pk")
    failing = set()
    for delivery in due.select_related("notice__user", "webhook")[:BATCH]:
        # After one failure the rest for that receiver wait for the next round, and other receivers get their turn.
        if delivery.webhook_id and delivery.webhook_id in failing:
            continue
        if _claim(delivery) and not _try(delivery, send):
            failing.add(delivery.webhook_id)


def _claim(delivery: Delivery) -> bool:
    unclaimed = Delivery.objects.filter(pk=delivery.pk, tries=delivery.tries)
    delivery.tries += 1
    return bool(unclaimed.update(tries=delivery.tries, due_at=timezone.now() + HELD))


def _try(delivery: Delivery, send: Callable[[Delivery], None]) -> bool:
    row = Delivery.objects.filter(pk=delivery.pk)
    try:
        send(delivery)
    except NotSent as refusal:
        failure = refusal
    except Exception:
        log.exception("Delivery %s failed.", delivery.public_id)
        failure = NotSent("The site failed to send it. The coordinator’s log says why.")
    else:
        row.update(due_at=None, sent_at=timezone.now(), error="")
        return True
    if failure.for_good or delivery.tries > len(RETRY_SECONDS):
        log.warning("Gave up on delivery %s. %s", delivery.public_id, failure)
        row.update(due_at=None, error=str(failure))
    else:
        pause = timedelta(seconds=max(RETRY_SECONDS[delivery.tries - 1], failure.wait_seconds))
        row.update(due_at=timezone.now() + pause, error=str(failure))
    return False
