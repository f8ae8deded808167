"""The life of an upload: queued → building → trying → ready, or failed. A failure leaves the last good one playing."""

from datetime import datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from orchestrator.infra import notify, storage
from orchestrator.infra.locks import lock_bot
from orchestrator.models import Bot, Selection, Version
from workers.contract import Limits

State = Version.State


def receive(
    bot: Bot, filename: str, content: bytes, limits: Limits, user_id: int | None, at: datetime | None = None
) -> Version:
    at = at or timezone.now()
    source = storage.save_blob(content)
    with transaction.atomic():
        lock_bot(bot)
        version = Version.objects.create(
            bot=bot,
            number=(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            source=source,
            size=len(content),
            filename=filename,
            received_at=at,
            uploaded_by_id=user_id,
            limits=limits.model_dump(exclude_defaults=True),
        )
        Selection.objects.create(bot=bot, version=version, at=at)
        notify.bot_changed(bot.public_id)
    return version


def chosen_at(bot: Bot, moment: datetime | None) -> Version | None:
    """The author's last choice up to a moment that has not failed. It may still be pending."""
    selections = bot.selections.exclude(version__state=State.FAILED).select_related("version").order_by("at", "pk")
    selection = (selections.filter(at__lte=moment) if moment else selections).last()
    return selection.version if selection else None


def settle(version: Version, state: Version.State, error: str = "") -> None:
    """End a version's wait, and make the author's last working choice the bot's current version."""
    with transaction.atomic():
        lock_bot(version.bot)
        Version.objects.filter(pk=version.pk).update(state=state, error=error, offered_at=None)
        refresh_current(version.bot)


def refresh_current(bot: Bot) -> None:
    latest = bot.selections.filter(version__state=State.READY).order_by("at", "pk").last()
    Bot.objects.filter(pk=bot.pk).update(current=latest.version_id if latest else None)
    notify.bot_changed(bot.public_id)
    for slug in bot.entrants.values_list("competition__slug", flat=True):
        notify.competition_changed(slug)
