"""A competition's own policy is tested beside the command that sets it."""

import os
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from orchestrator.access import viewer_of
from orchestrator.commands import bots, practice
from orchestrator.infra import storage
from orchestrator.matches import pruning
from orchestrator.models import Attempt, Match, Snapshot, Version
from orchestrator.reads import match_details
from tests.factories import build, make_bot, make_competition, play, play_all, tick
from workers.contract import digest_of

pytestmark = pytest.mark.django_db

LONG_AGO = timezone.now() - timedelta(days=31)


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def prune():
    cache.clear()
    pruning.prune()


def upgraded(when):
    MigrationRecorder.Migration.objects.update(applied=when)


def with_files():
    """The kind and version of each match that still has its replay and logs."""
    kept = []
    for attempt in Attempt.objects.order_by("pk"):
        names = (storage.replay_name(attempt.public_id), storage.logs_name(attempt.public_id))
        assert [default_storage.exists(name) for name in names] == [attempt.has_replay, attempt.has_logs]
        if attempt.has_replay and attempt.has_logs:
            kept.append((attempt.match.kind, attempt.match.seats.first().version.number))
    return kept


@pytest.fixture
def practised():
    """A bot with two versions, each tried, and a practice match. All were played long ago."""
    bot = make_bot("alice", ready=False)
    owner = viewer_of(bot.owner)
    bots.upload_version(owner, bot.public_id, "MyBot.py", b"# second")
    for _ in range(3):
        for version in Version.objects.filter(state="queued"):
            build(version)
        play_all()
    practice.start_practice(owner, bot.public_id, ["self"])
    play_all()
    Attempt.objects.update(ended_at=LONG_AGO)
    return bot


def test_old_practice_and_trials_lose_their_files_but_for_the_current_versions_trial(practised):
    upgraded(LONG_AGO)
    assert len(with_files()) == 3

    prune()

    assert with_files() == [("trial", 2)]
    page = match_details.match_detail(viewer_of(practised.owner), Match.objects.get(kind="practice").public_id)
    assert (page.has_replay, len(page.seats)) == (False, 2)


@pytest.mark.parametrize(("days", "upgraded_days_ago"), [(0, 100), (40, 100), (30, 29)])
def test_practice_stays_for_its_days_counted_from_the_upgrade_too(practised, settings, days, upgraded_days_ago):
    settings.KEEP_PRACTICE_DAYS = days
    upgraded(timezone.now() - timedelta(days=upgraded_days_ago))

    prune()

    assert len(with_files()) == 3


def test_a_competition_without_a_policy_keeps_everything():
    make_competition(rounds=1)
    play_all()
    Attempt.objects.update(ended_at=LONG_AGO)
    upgraded(LONG_AGO)

    prune()

    assert len(with_files()) == 3


def age_the_store():
    Match.objects.exclude(finished_at=None).update(finished_at=LONG_AGO)
    for name in storage.names():
        os.utime(default_storage.path(name), (LONG_AGO.timestamp(), LONG_AGO.timestamp()))


def stored(*contents):
    return [content for content in contents if default_storage.exists(storage.blob_name(digest_of(content)))]


def play_round(stage, number, notes):
    """Every seat of a match writes the same file. In a round robin of three, the first match is always overwritten."""
    for match, note in zip(stage.matches.filter(round__number=number).order_by("ordinal"), notes, strict=False):
        play(match, writes=[{"notes": note}] * 2)
    tick()


def test_overwritten_writes_go_and_every_snapshot_stays_whole():
    stage = make_competition(rounds=2, learning=True)
    play_round(stage, 1, [b"first", b"second", b"third"])
    prune()
    assert stored(b"first", b"second", b"third") == [b"first", b"second", b"third"]

    age_the_store()
    prune()

    assert stored(b"first", b"second", b"third") == [b"second", b"third"]
    assert all(storage.load_intact_blob(digest) for each in Snapshot.objects.all() for digest, _ in each.files.values())


def test_an_overwritten_write_stays_while_an_open_round_has_written_the_same():
    stage = make_competition(rounds=2, learning=True)
    play_round(stage, 1, [b"first", b"second", b"third"])
    play_round(stage, 2, [b"first"])
    age_the_store()

    prune()

    assert stored(b"first") == [b"first"]


def test_an_overwritten_write_stays_if_someone_has_just_saved_the_same():
    stage = make_competition(rounds=1, learning=True)
    play_round(stage, 1, [b"first", b"second", b"third"])
    age_the_store()
    storage.save_blob(b"first")

    prune()

    assert stored(b"first") == [b"first"]
