"""What follows once a bot's owner has deleted their account: its replays lose its name, and its files are deleted."""

import gzip
from datetime import timedelta

import orjson
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from games.errors import InputError
from games.matches.replays import fill_names, read_replay
from orchestrator.infra import references, storage
from orchestrator.models import Bot, Match, Snapshot, StrengthTest

KEPT = timedelta(days=1)
"""Long enough for a match that was running to end, and for an upload of the same bytes to commit."""
PAUSE_SECONDS = 600
RESTING = "pruning-erased-rests"
BATCH = 5


def with_neutral_names(match: Match, content: bytes) -> bytes:
    """A gzipped replay. One that has no erased bot, or cannot be read, comes back as it is."""
    if not match.seats.exclude(bot__erased_at=None).exists():
        return content
    try:
        replay = read_replay(content)
    except InputError:
        return content
    for shown, seat in zip(replay.get("seats", ()), match.seats.select_related("bot"), strict=False):
        if seat.bot.erased_at:
            shown["name"] = seat.bot.name
    replay["ending"] = fill_names(match.ending, [seat["name"] for seat in replay.get("seats", ())])
    return gzip.compress(orjson.dumps(replay), compresslevel=1, mtime=0)


def prune() -> None:
    if not cache.add(RESTING, True, PAUSE_SECONDS):
        return
    limit = timezone.now() - KEPT
    unused: set[str] = set()
    for bot in Bot.objects.filter(erased_at__lt=limit, versions__source__gt="").distinct()[:BATCH]:
        unused |= _forget_files(bot)
    if unused:
        unused.difference_update(references.unsealed_writes())
        unused.difference_update(digest for digest, _ in references.blobs())
    for name in map(storage.blob_name, unused):
        # A recent file may belong to an upload that has yet to commit.
        if default_storage.exists(name) and default_storage.get_modified_time(name) < limit:
            default_storage.delete(name)


@transaction.atomic
def _forget_files(bot: Bot) -> set[str]:
    """Returns the digests that it named."""
    snapshots = Snapshot.objects.filter(entry__entrant__bot=bot)
    folders = [bot.starting_data, *snapshots.values_list("files", flat=True)]
    digests = {digest for files in folders for digest, _ in files.values()}
    for source, artifact in bot.versions.values_list("source", "program__artifact"):
        digests.update(filter(None, [source, artifact]))
    snapshots.update(files={})
    StrengthTest.objects.filter(new__bot=bot).update(learning={})
    bot.versions.update(source="")
    Bot.objects.filter(pk=bot.pk).update(starting_data={})
    return digests
