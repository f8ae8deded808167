"""Announcements, a competition's webhook, and the caller's own notices."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router
from pydantic import Field

from dashboard.api.callers import ANYONE, SIGNED_IN
from dashboard.api.shapes import NO_NUL, Cursor, Form, Limit, Name, Page, Prose, Shape, page_of
from dashboard.middleware import Request
from orchestrator.commands import notices as commands
from orchestrator.reads import notices as reads
from orchestrator.reads.competitions import header

router = Router(tags=["Telling people"], auth=SIGNED_IN)

ANNOUNCEMENTS = "/competitions/{slug:slug}/announcements"
WEBHOOK = "/competitions/{slug:slug}/webhook"
DONE = {204: None}


class NewAnnouncement(Form):
    text: Prose
    """Markdown."""


class Announcement(Shape):
    id: str
    text: str
    made_at: datetime


class Announced(Shape):
    id: str


class Notice(Shape):
    id: str
    kind: str
    """`announcement`, `build`, `crashes`, `deadline` or `release`."""
    title: str
    text: str
    path: str
    """Of the site's page that says more."""
    made_at: datetime
    is_read: bool


class Seen(Form):
    through: Name = ""
    """The id of the newest that has been read. By default all have."""


class MailChoice(Shape):
    is_offered: bool
    """The site has a mail server."""
    wanted: bool
    address: str
    """Empty until one is verified, and until then nothing is mailed."""


class MailWanted(Form):
    enabled: bool


class NewWebhook(Form):
    url: Annotated[str, Field(max_length=commands.MAX_URL, pattern=NO_NUL)]


class Delivery(Shape):
    title: str
    made_at: datetime
    state: str
    """`waiting`, `sent` or `failed`."""
    tries: int
    error: str


class Webhook(Shape):
    host: str
    """Empty if there is none. The rest of its address is never shown."""
    signing_secret: str
    """Empty unless you are an administrator."""
    deliveries: list[Delivery]
    """The latest."""


@router.get(ANNOUNCEMENTS, response=list[Announcement], auth=ANYONE, summary="Its announcements, newest first")
def list_announcements(request: Request, slug: str) -> Any:
    header(request.viewer, slug)  # A hidden competition is missing, and not merely without news.
    return reads.announcements(request.viewer, slug)


@router.post(ANNOUNCEMENTS, response=Announced, summary="Announce something")
def announce(request: Request, slug: str, body: NewAnnouncement) -> Any:
    return {"id": commands.announce(request.viewer, slug, body.text)}


@router.delete(ANNOUNCEMENTS + "/{slug:announcement_id}", response=DONE, summary="Remove an announcement")
def remove_announcement(request: Request, slug: str, announcement_id: str) -> None:
    commands.remove_announcement(request.viewer, slug, announcement_id)


@router.get(WEBHOOK, response=Webhook, summary="Its webhook, and the latest deliveries")
def get_webhook(request: Request, slug: str) -> Any:
    return reads.webhook_status(request.viewer, slug)


@router.put(WEBHOOK, response=Webhook, summary="Set its webhook, as an administrator")
def set_webhook(request: Request, slug: str, body: NewWebhook) -> Any:
    commands.set_webhook(request.viewer, slug, body.url)
    return get_webhook(request, slug)


@router.post(f"{WEBHOOK}/test", response=DONE, summary="Send it a test")
def try_webhook(request: Request, slug: str) -> None:
    commands.try_webhook(request.viewer, slug)


@router.delete(WEBHOOK, response=DONE, summary="Remove its webhook")
def remove_webhook(request: Request, slug: str) -> None:
    commands.remove_webhook(request.viewer, slug)


@router.get("/me/notices", response=Page[Notice], summary="Your notices, newest first")
def list_notices(request: Request, cursor: Cursor = "", limit: Limit = 100) -> Any:
    return page_of(reads.own_notices(request.viewer, limit + 1, cursor), limit, cursor, attrgetter("id"))


@router.post("/me/notices/read", response=DONE, summary="Mark them as read")
def mark_notices_read(request: Request, body: Seen) -> None:
    commands.mark_read(request.viewer, body.through)


@router.get("/me/mail", response=MailChoice, summary="Whether your notices are mailed")
def get_mail_choice(request: Request) -> Any:
    return reads.mail_choice(request.viewer)


@router.put("/me/mail", response=MailChoice, summary="Have them mailed, or not")
def choose_mail(request: Request, body: MailWanted) -> Any:
    commands.choose_mail(request.viewer, body.enabled)
    return get_mail_choice(request)
