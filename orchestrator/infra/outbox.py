"""Stores what people and webhooks are to be told. It only writes rows: `orchestrator/notices/` sends them later.

A `key` names the occasion, so telling of the same one again does nothing. Say only what the reader may see.
"""

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orchestrator.models import Bot, Competition, Delivery, Notice, User, Webhook

BATCH = 500
INVITATION = "invitation:"
"""With a student's id, the key of the mail that brings them their link."""


def owners_of(bot: Bot) -> QuerySet[User]:
    return User.objects.filter(Q(teams=bot.team_id) if bot.team_id else Q(pk=bot.owner_id))


def contestants_of(competition: Competition) -> QuerySet[User]:
    """Its members, and the teammates of those who have entered a team's bot."""
    teams = competition.entrants.filter(withdrawn_at=None, eligible=True).values("bot__team")
    teammates = User.objects.filter(teams__in=teams)
    people = User.objects.filter(Q(pk__in=competition.memberships.values("user")) | Q(pk__in=teammates))
    return people.exclude(pk__in=competition.removals.values("user"))


def tell(
    people: QuerySet[User],
    key: str,
    kind: Notice.Kind,
    title: str,
    *,
    path: str,
    text: str = "",
    competition: Competition | None = None,
) -> None:
    untold = people.filter(is_active=True).exclude(pk__in=Notice.objects.filter(key=key).values("user"))
    readers = list(untold.values_list("pk", flat=True))
    if not readers:
        return
    said = {"key": key, "kind": kind, "title": title, "text": text, "path": path, "competition": competition}
    now = timezone.now()
    with transaction.atomic():
        notices = [Notice(user_id=reader, made_at=now, **said) for reader in readers]
        Notice.objects.bulk_create(notices, BATCH, ignore_conflicts=True)
        if settings.MAIL_CONFIGURED:
            wanted = Notice.objects.filter(key=key, made_at=now, user__wants_mail=True)
            Delivery.objects.bulk_create(Delivery(notice=notice) for notice in wanted)


def post(competition: Competition, key: str, kind: str, title: str, *, path: str, text: str = "") -> None:
    """To the competition's webhook, if it has one."""
    for webhook in Webhook.objects.filter(competition=competition).exclude(deliveries__key=key):
        event = {
            "type": kind,
            "competition": competition.slug,
            "title": title,
            "text": text,
            "url": settings.SITE_URL + path,
            "at": timezone.now().isoformat(),
        }
        Delivery.objects.bulk_create([Delivery(webhook=webhook, key=key, body=event)], ignore_conflicts=True)
