"""A try is a version of a draft's stand-in, with one practice match. It has no trial game, and is soon deleted."""

from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from django.utils import timezone

from orchestrator.infra import references, storage
from orchestrator.models import Bot, Competition, Draft, Match, SourceJob, Version
from workers.contract import Limits
from workers.contract.sources import FILES

from .versions import Upload

KEPT = timedelta(days=1)
"""A draft's latest try stays as long as the draft. Quotas count tries, so this must be over an hour."""
BATCH = 100
PAUSE_SECONDS = 60
RESTING = "pruning-tries-rests"


def record(draft: Draft, upload: Upload, limits: Limits, user_id: int, made_for: Competition | None) -> Version:
    """Call with the draft locked. No selection names it, so it can never be current or pinned."""
    stand_in = draft.stand_in
    # People take turns by a bot's owner.
    stand_in.owner_id = user_id
    if draft.bot:
        stand_in.name = draft.bot.name
        stand_in.hue = draft.bot.hue
        stand_in.starting_data = draft.bot.starting_data
    stand_in.save()
    return Version.objects.create(
        bot=stand_in,
        number=(stand_in.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        source=upload.digest,
        size=upload.size,
        filename=upload.filename,
        limits=limits.model_dump(exclude_defaults=True),
        made_for=made_for,
    )


def prune() -> None:
    """Old tries, discarded drafts, and the files that only they named."""
    if not cache.add(RESTING, True, PAUSE_SECONDS):
        return
    limit = timezone.now() - KEPT
    later = Version.objects.filter(bot=OuterRef("bot"), number__gt=OuterRef("number"))
    old = Version.objects.filter(bot__kind=Bot.Kind.DRAFT, received_at__lt=limit).defer("log")
    unused: set[str] = set()
    for version in old.filter(Exists(later) | Q(bot__draft__discarded_at__isnull=False))[:BATCH]:
        unused |= _delete_try(version)
    for draft in Draft.objects.filter(discarded_at__lt=limit, stand_in__versions=None)[:BATCH]:
        unused.update(draft.blobs)
        with transaction.atomic():
            draft.delete()
            draft.stand_in.delete()
    awaited = Draft.objects.exclude(job=None).values("job")
    SourceJob.objects.filter(purpose=FILES, created_at__lt=limit).exclude(pk__in=awaited).delete()
    if unused:
        unused.difference_update(references.unsealed_writes())
        unused.difference_update(digest for digest, _ in references.blobs())
    for name in map(storage.blob_name, unused):
        # A recent file may belong to an upload that has yet to commit.
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < timezone.now() - KEPT / 2:
                default_storage.delete(name)


def _delete_try(version: Version) -> set[str]:
    """Returns the digests that it named."""
    keys = list(Match.objects.filter(bot=version.bot_id, seats__version=version).values_list("pk", flat=True))
    matches = Match.objects.filter(pk__in=keys)
    attempts = list(matches.exclude(attempts=None).values_list("attempts__public_id", flat=True))
    with transaction.atomic():
        matches.update(accepted=None)
        matches.delete()
        version.delete()
    for attempt in attempts:
        for name_of in (storage.replay_name, storage.record_name, storage.logs_name):
            default_storage.delete(name_of(attempt))
    return {version.source, version.program["artifact"]} if version.program else {version.source}
