"""Announcements, a competition's webhook, and a person's own notices."""

import httpx
from django.db import transaction
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one, signed_in
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra import notify, outbox
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Announcement, Competition, Delivery, Notice, User, Webhook
from orchestrator.models.identifiers import new_public_id
from orchestrator.notices import occasions, webhooks

MAX_ANNOUNCEMENT = 5000
MAX_ANNOUNCEMENTS = 500
MAX_URL = 2000


@transaction.atomic
def announce(actor: Viewer, slug: str, text: str) -> str:
    """It goes on the competition's pages, to its contestants and to its webhook. Returns its id."""
    competition = competition_to_change(actor, slug)
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_ANNOUNCEMENT:
        raise Invalid(f"An announcement has 1 to {MAX_ANNOUNCEMENT:,} characters, and this has {len(text):,}.")
    if competition.announcements.count() >= MAX_ANNOUNCEMENTS:
        raise Invalid(f"A competition can have {MAX_ANNOUNCEMENTS} announcements. Remove an old one first.")
    announcement = Announcement.objects.create(competition=competition, text=text)
    key = _key_of(announcement)
    title = f"News from {competition.name}"
    path = f"/c/{slug}/news/"
    people = outbox.contestants_of(competition)
    outbox.tell(people, key, Notice.Kind.ANNOUNCEMENT, title, text=text, path=path, competition=competition)
    outbox.post(competition, key, "announcement", title, text=text, path=path)
    audit.record(actor, competition, f"Announced: {text}")
    notify.competition_changed(slug)
    return announcement.public_id


@transaction.atomic
def remove_announcement(actor: Viewer, slug: str, announcement_id: str) -> None:
    """With its notices, and whatever has yet to be sent of it."""
    competition = competition_to_change(actor, slug)
    announcement = one(competition.announcements.all(), public_id=announcement_id)
    Notice.objects.filter(key=_key_of(announcement)).delete()
    Delivery.objects.filter(webhook__competition=competition, key=_key_of(announcement), sent_at=None).delete()
    announcement.delete()
    audit.record(actor, competition, f"Removed the announcement: {announcement.text}")
    notify.competition_changed(slug)


@transaction.atomic
def set_webhook(actor: Viewer, slug: str, url: str) -> None:
    """It gets a new signing secret and a first message. What waited for an earlier address is dropped."""
    competition = _for_administrator(actor, slug)
    address = _checked_address(url)
    Webhook.objects.filter(competition=competition).delete()
    webhook = Webhook.objects.create(
        competition=competition, url=str(address), signing_secret=webhooks.new_signing_secret()
    )
    # What has happened so far is no news.
    past = [Delivery(webhook=webhook, key=key, due_at=None) for key, _ in occasions.milestones(competition)]
    Delivery.objects.bulk_create(past)
    _post_a_test(competition)
    audit.record(actor, competition, f"Set the webhook, at {address.host}.")


@transaction.atomic
def try_webhook(actor: Viewer, slug: str) -> None:
    competition = _for_administrator(actor, slug)
    if not Webhook.objects.filter(competition=competition).exists():
        raise Invalid(f"{competition.name} has no webhook.")
    _post_a_test(competition)
    audit.record(actor, competition, "Sent a test to the webhook.")


@transaction.atomic
def remove_webhook(actor: Viewer, slug: str) -> None:
    competition = _for_administrator(actor, slug)
    deleted, _ = Webhook.objects.filter(competition=competition).delete()
    if deleted:
        audit.record(actor, competition, "Removed the webhook.")


def mark_read(actor: Viewer, through: str = "") -> None:
    """All of the actor's notices, or those up to the one with this id, so that none is marked unseen."""
    own = Notice.objects.filter(user=signed_in(actor))
    seen = own.filter(pk__lte=one(own, public_id=through).pk) if through else own
    seen.filter(read_at=None).update(read_at=timezone.now())


def choose_mail(actor: Viewer, wanted: bool) -> None:
    User.objects.filter(pk=signed_in(actor)).update(wants_mail=wanted)


def _key_of(announcement: Announcement) -> str:
    return f"announcement:{announcement.public_id}"


def _for_administrator(actor: Viewer, slug: str) -> Competition:
    """The site makes requests to that address, from inside its own network."""
    competition = competition_to_organise(actor, slug)
    if not actor.is_admin:
        raise Forbidden("Only an administrator of the site can set a webhook.")
    lock_competition(competition.pk)
    return competition


def _checked_address(url: str) -> httpx.URL:
    refusal = Invalid("A webhook’s address looks like https://example.org/path, with no spaces.")
    url = url.strip()
    if len(url) > MAX_URL or len(url.split()) != 1:
        raise refusal
    try:
        address = httpx.URL(url)
        if address.scheme not in ("https", "http") or not address.host or not 0 < (address.port or 1) < 2**16:
            raise refusal
    except (httpx.InvalidURL, UnicodeError):
        raise refusal from None
    return address


def _post_a_test(competition: Competition) -> None:
    title = f"News from {competition.name} will come here"
    outbox.post(competition, f"test:{new_public_id()}", "test", title, path=f"/c/{competition.slug}/")
