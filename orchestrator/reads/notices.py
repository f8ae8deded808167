"""Announcements, a person's own notices, and how a competition's webhook is doing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from orchestrator import access
from orchestrator.access import Viewer, one, signed_in
from orchestrator.models import Announcement, Delivery, Notice, User, Webhook
from orchestrator.notices.mail import address_of

FRESH = timedelta(days=7)
"""For so long, the latest announcement is at the top of a competition's pages."""
DELIVERIES_SHOWN = 10


@dataclass(frozen=True)
class AnnouncementLine:
    id: str
    text: str
    """Markdown."""
    made_at: datetime

    @property
    def is_fresh(self) -> bool:
        return timezone.now() - self.made_at < FRESH


@dataclass(frozen=True)
class NoticeLine:
    id: str
    kind: str
    title: str
    text: str
    path: str
    made_at: datetime
    is_read: bool


@dataclass(frozen=True)
class MailChoice:
    is_offered: bool
    """The site has a mail server."""
    wanted: bool
    address: str
    """Empty until one is verified."""


@dataclass(frozen=True)
class DeliveryLine:
    title: str
    made_at: datetime
    state: str
    """`waiting`, `sent` or `failed`."""
    tries: int
    error: str


@dataclass(frozen=True)
class WebhookStatus:
    host: str
    """Empty if there is none. The rest of its address is a secret."""
    signing_secret: str
    """For administrators only."""
    deliveries: list[DeliveryLine]


def announcements(viewer: Viewer, slug: str, most: int | None = None) -> list[AnnouncementLine]:
    """Newest first."""
    rows = Announcement.objects.filter(competition__slug=slug, competition__in=access.visible_competitions(viewer))
    return [AnnouncementLine(*row) for row in rows.order_by("-pk").values_list("public_id", "text", "made_at")[:most]]


def own_notices(viewer: Viewer, most: int, before: str = "") -> list[NoticeLine]:
    """Newest first. `before` is the id of one."""
    own = Notice.objects.filter(user=signed_in(viewer))
    rows = own.filter(pk__lt=one(own, public_id=before).pk) if before else own
    return [
        NoticeLine(row.public_id, row.kind, row.title, row.text, row.path, row.made_at, row.read_at is not None)
        for row in rows.order_by("-pk")[:most]
    ]


def unread_count(viewer: Viewer) -> int:
    return Notice.objects.filter(user=viewer.user_id, read_at=None).count() if viewer.user_id else 0


def mail_choice(viewer: Viewer) -> MailChoice:
    user = one(User.objects.all(), pk=signed_in(viewer))
    return MailChoice(settings.MAIL_CONFIGURED, user.wants_mail, address_of(user.pk))


def webhook_status(viewer: Viewer, slug: str) -> WebhookStatus:
    webhook = Webhook.objects.filter(competition=access.competition_to_organise(viewer, slug)).first()
    if webhook is None:
        return WebhookStatus("", "", [])
    latest = webhook.deliveries.exclude(due_at=None, tries=0).order_by("-pk")[:DELIVERIES_SHOWN]
    return WebhookStatus(
        host=urlsplit(webhook.url).hostname or "",
        signing_secret=webhook.signing_secret if viewer.is_admin else "",
        deliveries=[DeliveryLine(row.body["title"], row.made_at, _state(row), row.tries, row.error) for row in latest],
    )


def _state(delivery: Delivery) -> str:
    if delivery.sent_at:
        return "sent"
    return "waiting" if delivery.due_at else "failed"
