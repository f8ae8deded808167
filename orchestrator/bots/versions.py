"""The life of an upload: queued → building → trying → ready, or failed. A failure leaves the last good one playing."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max

from orchestrator.infra import arrival, notify, outbox, storage
from orchestrator.infra.locks import lock_bot
from orchestrator.models import Bot, Competition, Notice, Selection, Version
from workers.contract import Limits

State = Version.State


@dataclass(frozen=True)
class Upload:
    """A file that is in storage."""

    filename: str
    digest: str
    size: int


def receive(
    bot: Bot, filename: str, content: bytes, limits: Limits, user_id: int | None, at: datetime | None = None
) -> Version:
    at = at or arrival.time()
    return record(bot, store(filename, content), limits, user_id, at)


def store(filename: str, content: bytes) -> Upload:
    """Call outside any transaction: writing the file may be slow."""
    return Upload(filename, storage.save_blob(content), len(content))


def record(
    bot: Bot,
    upload: Upload,
    limits: Limits,
    user_id: int | None,
    at: datetime,
    made_for: Competition | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Version:
    with transaction.atomic():
        lock_bot(bot)
        version = Version.objects.create(
            bot=bot,
            number=(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            source=upload.digest,
            size=upload.size,
            filename=upload.filename,
            received_at=at,
            uploaded_by_id=user_id,
            limits=limits.model_dump(exclude_defaults=True),
            made_for=made_for,
            parameters=parameters or {},
        )
        Selection.objects.create(bot=bot, version=version, at=at)
        notify.bot_changed(bot.public_id)
    return version


def chosen_at(bot: Bot, moment: datetime | None) -> Version | None:
    """The author's last choice up to a moment that has not failed. It may still be pending."""
    selections = Selection.objects.filter(bot=bot).exclude(version__state=State.FAILED).select_related("version")
    selection = (selections.filter(at__lte=moment) if moment else selections).best_first().first()
    return selection.version if selection else None


def settle(version: Version, state: Version.State, error: str = "") -> None:
    """End a version's wait, and make the author's last working choice the bot's current version."""
    with transaction.atomic():
        lock_bot(version.bot)
        Version.objects.filter(pk=version.pk).update(state=state, error=error, offered_at=None)
        refresh_current(version.bot)
        if state == State.FAILED:
            _tell_owners(version, f"{version} does not work", error)


def settle_with_fault(version: Version, fault: str) -> None:
    """It is ready, but plays only if its author chooses it, or has nothing better."""
    with transaction.atomic():
        lock_bot(version.bot)
        Version.objects.filter(pk=version.pk).update(trial_fault=fault)
        by_upload = Selection.objects.filter(version=version).earliest("pk")
        Selection.objects.filter(pk=by_upload.pk).update(last_resort=True)
        settle(version, State.READY)
        _tell_owners(version, f"{version} had a fault in its trial game", fault)


def _tell_owners(version: Version, title: str, text: str) -> None:
    """Not of a try in the editor, whose author is watching it."""
    bot = version.bot
    if bot.kind == Bot.Kind.UPLOADED:
        path = f"/bots/{bot.public_id}/versions/{version.number}/"
        outbox.tell(outbox.owners_of(bot), f"build:{version.public_id}", Notice.Kind.BUILD, title, text=text, path=path)


def refresh_current(bot: Bot) -> None:
    latest = Selection.objects.filter(bot=bot, version__state=State.READY).best_first().first()
    Bot.objects.filter(pk=bot.pk).update(current=latest.version_id if latest else None)
    notify.bot_changed(bot.public_id)
    for slug in bot.entrants.values_list("competition__slug", flat=True):
        notify.competition_changed(slug)
