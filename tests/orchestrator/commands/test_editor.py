import io
import zipfile
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import tries
from orchestrator.bots.source_jobs import fail as fail_job
from orchestrator.commands import bot_settings, bots, editor, teams
from orchestrator.errors import Conflict, Invalid, NotFound, TooMany
from orchestrator.infra import storage
from orchestrator.models import Bot, Draft, Entrant, Match, SourceJob, Team, Version, Worker
from orchestrator.reads import editor as reads
from orchestrator.reads import match_details
from orchestrator.reads.accounts import accounts
from orchestrator.reads.bots import own_bots
from orchestrator.reads.downloads import zipped
from tests.factories import make_competition, make_ready, make_user, play, tick
from tests.support import source_jobs
from tests.support.source_jobs import do_source_jobs
from tests.support.workers import Caller, shift_clock
from workers.contract import SOURCE_TASK
from workers.contract.parcels import pack_parcel
from workers.contract.sources import MAX_TEXT_BYTES, SourceReport

pytestmark = pytest.mark.django_db

WEIGHTS = b"\0\1\2 not text"
FILES = {"MyBot.py": b"import lib.search\r\n", "lib/search.py": b"DEPTH = 1\n", "weights.bin": WEIGHTS}


@pytest.fixture
def ann():
    return viewer_of(make_user("ann"))


@pytest.fixture
def bot(ann):
    receipt = bots.create_bot(ann, "planet-wars", "hoot", "hoot.zip", zipped("hoot", FILES).content)
    make_ready()
    return receipt.bot


@pytest.fixture
def draft(ann, bot):
    draft_id = editor.open_version(ann, bot)
    do_source_jobs()
    return draft_id


@pytest.fixture
def bob(ann, bot):
    """Ann's teammate."""
    actor = viewer_of(make_user("bob"))
    team = teams.create_team(ann, "Owls")
    teams.join_team(actor, Team.objects.get().join_code)
    bot_settings.change_bot(ann, bot, name="hoot", description="", is_public=True, team=team)
    return actor


def files_of(actor, draft):
    return {file.path: file for file in reads.draft_state(actor, draft).files}


def write(actor, draft, path, text):
    editor.save_file(actor, draft, path, text, files_of(actor, draft)[path].revision)


def submit(actor, draft, **options):
    return editor.submit_draft(actor, draft, reads.draft_state(actor, draft).revision, **options)


def uploaded(receipt):
    content = storage.load_intact_blob(Version.objects.get(public_id=receipt.version).source)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def played_try(actor, draft):
    match_id = editor.try_draft(actor, draft)
    make_ready()
    tick()
    play(Match.objects.get(public_id=match_id), seats=[{"log": "mine"}, {"log": "theirs"}])
    return match_id


def test_a_worker_unpacks_a_version_and_submitting_keeps_what_cannot_be_edited(ann, bot):
    draft = editor.open_version(ann, bot)
    assert reads.draft_state(ann, draft).unpacking
    assert [task for task, *_ in tick()] == [SOURCE_TASK]
    do_source_jobs()

    write(ann, draft, "lib/search.py", "DEPTH = 2 # é\n")
    receipt = submit(ann, draft)

    assert receipt.number == 2
    assert uploaded(receipt) == {
        "hoot/MyBot.py": b"import lib.search\n",
        "hoot/lib/search.py": "DEPTH = 2 # é\n".encode(),
        "hoot/weights.bin": WEIGHTS,
    }
    assert reads.own_drafts(ann) == []


def test_an_older_worker_is_not_given_a_source_job_and_the_editor_says_why(ann):
    bot = bots.create_bot(ann, "planet-wars", "hoot", "MyBot.py", b"pass").bot
    old = Caller("old", old=True)
    draft = editor.open_version(ann, bot)

    assert SOURCE_TASK not in [task for task, *_ in tick()]
    assert source_jobs.claim(old, SourceJob.objects.get()) is None
    assert "too old" in reads.draft_state(ann, draft).problem


def test_a_job_whose_worker_falls_silent_goes_to_another_and_the_late_report_is_refused(ann, bot, monkeypatch):
    draft = editor.open_version(ann, bot)
    silent = Caller("silent")
    order = source_jobs.claim(silent, SourceJob.objects.get())
    shift_clock(monkeypatch, 60)
    tick()
    do_source_jobs()

    late = pack_parcel(SourceReport(answer={"files": []}), {})
    assert silent.call(f"source-attempts/{order.attempt}/report", late)[0] == 409
    assert silent.call(f"files/{order.sources[0].digest}", method="GET")[0] == 404
    assert set(files_of(ann, draft)) == set(FILES)


def test_the_editor_keeps_a_failing_workers_paths_from_an_author(ann, bot):
    draft = editor.open_version(ann, bot)
    for name in ("one", "two", "three"):
        order = source_jobs.claim(Caller(name), SourceJob.objects.get())
        fail_job(Worker.objects.get(name=name), order.attempt, "No room in /srv/cache/ab.")

    assert reads.draft_state(ann, draft).problem == "No room in …."
    assert SourceJob.objects.get().error == "No room in /srv/cache/ab."


def test_an_upload_that_is_no_archive_says_so_and_can_be_opened_again(ann):
    bot = bots.create_bot(ann, "planet-wars", "torn", "torn.zip", zipped("torn", FILES).content[:60]).bot
    draft = editor.open_version(ann, bot)
    do_source_jobs()

    state = reads.draft_state(ann, draft)
    assert not state.unpacking
    assert "torn.zip" in state.problem
    assert editor.open_version(ann, bot) == draft
    assert reads.draft_state(ann, draft).unpacking


def test_an_upload_that_the_store_has_lost_is_named(ann, bot):
    default_storage.delete(storage.blob_name(Version.objects.get(bot__name="hoot").source))
    draft = editor.open_version(ann, bot)
    worker = Caller("first")
    with pytest.raises(source_jobs.FileRefused):
        source_jobs.answer(worker, source_jobs.claim(worker, SourceJob.objects.get()))
    do_source_jobs()

    assert "hoot.zip is missing" in reads.draft_state(ann, draft).problem


def test_teammates_share_a_draft_and_cannot_overwrite_each_other_unawares(ann, bob, bot, draft):
    assert editor.open_version(bob, bot) == draft
    seen = reads.draft_state(bob, draft)
    before = files_of(bob, draft)
    write(ann, draft, "MyBot.py", "# Ann's")

    editor.save_file(bob, draft, "lib/search.py", "# Bob's", before["lib/search.py"].revision)
    stale = before["MyBot.py"].revision
    for overwrite in (
        lambda: editor.save_file(bob, draft, "MyBot.py", "# Bob's", stale),
        lambda: editor.save_file(bob, draft, "MyBot.py", "# Bob's", editor.NEW),
        lambda: editor.rename_file(bob, draft, "MyBot.py", "main.py", stale),
        lambda: editor.delete_file(bob, draft, "MyBot.py", stale),
        lambda: editor.submit_draft(bob, draft, seen.revision),
        lambda: editor.discard_draft(bob, draft, seen.revision),
        lambda: editor.open_version(bob, bot, 1, replace=seen.revision),
    ):
        with pytest.raises(Conflict):
            overwrite()

    texts = {path: file.text for path, file in files_of(ann, draft).items()}
    assert texts == {"MyBot.py": "# Ann's", "lib/search.py": "# Bob's", "weights.bin": None}


def test_a_teammates_upload_neither_replaces_a_changed_draft_nor_is_replaced_unseen(ann, bob, bot, draft):
    write(ann, draft, "MyBot.py", "# Ann's")
    bots.upload_version(bob, bot, "MyBot.py", b"# Bob's")

    editor.open_version(bob, bot)

    assert files_of(ann, draft)["MyBot.py"].text == "# Ann's"
    with pytest.raises(Conflict, match="Version 2"):
        submit(ann, draft)
    assert submit(ann, draft, latest=2).number == 3


def test_someone_who_leaves_the_team_loses_its_draft_and_its_tries(ann, bob, draft):
    match_id = played_try(bob, draft)
    teams.remove_from_team(ann, Team.objects.get().public_id, "bob")

    for read, key in ((reads.draft_state, draft), (match_details.match_detail, match_id)):
        assert read(ann, key)
        with pytest.raises(NotFound):
            read(bob, key)


@pytest.mark.parametrize("path", ["../up.py", "/etc/x", "a//b", "lib", "MyBot.py/x", "a\0b", " ", "x" * 161])
def test_a_name_that_is_not_a_new_files_is_refused(ann, draft, path):
    with pytest.raises(Invalid):
        editor.save_file(ann, draft, path, "", editor.NEW)

    assert not reads.draft_state(ann, draft).is_changed


@pytest.mark.parametrize("text", ["a\0b", "\ud800", "x" * (MAX_TEXT_BYTES + 1)], ids=["nul", "half", "large"])
def test_text_that_cannot_be_kept_is_refused_by_its_files_name(ann, draft, text):
    with pytest.raises(Invalid, match=r"MyBot\.py"):
        write(ann, draft, "MyBot.py", text)


def test_a_try_makes_no_version_and_no_organiser_sees_it(ann, bot, draft):
    olga = make_user("olga", is_organiser=True)
    make_competition(["hoot"], organiser=olga, start=False)
    write(ann, draft, "MyBot.py", "# changed")

    match_id = played_try(ann, draft)

    assert [log.text for log in match_details.private_logs(ann, match_id)] == ["mine"]
    assert [own.bot.name for own in own_bots(ann)] == ["hoot"]
    assert Bot.objects.get(public_id=bot).versions.count() == 1
    assert [account.bots for account in accounts(SYSTEM, "ann")] == [1]
    for read, key in ((reads.draft_state, draft), (match_details.match_detail, match_id)):
        with pytest.raises(NotFound):
            read(viewer_of(olga), key)


def test_tries_count_as_practice_and_a_refused_one_leaves_nothing(ann, draft, settings):
    settings.PRACTICE_PER_HOUR = 1
    editor.try_draft(ann, draft)

    with pytest.raises(TooMany):
        editor.try_draft(ann, draft)

    assert reads.latest_try(ann, draft).number == 1


def test_a_starter_begun_for_a_competition_is_entered_when_it_is_submitted(ann):
    make_competition([], start=False)
    draft = editor.open_starter(ann, "planet-wars", "python", "cup")
    write(ann, draft, "MyBot.py", "# mine")
    assert editor.open_starter(ann, "planet-wars", "python") == draft

    receipt = submit(ann, draft, name="fresh", enter=True)

    assert uploaded(receipt)["planet-wars-python/MyBot.py"] == b"# mine"
    assert Entrant.objects.get().bot.name == "fresh"
    assert editor.open_version(ann, receipt.bot) == draft
    assert editor.open_starter(ann, "planet-wars", "python") != draft


def test_old_tries_and_discarded_drafts_are_pruned_with_only_their_own_files(ann, bot, draft, monkeypatch):
    def prune_days_later(days):
        shift_clock(monkeypatch, timedelta(days=days).total_seconds())
        cache.clear()
        tries.prune()

    def stored(digest):
        return default_storage.exists(storage.blob_name(digest))

    sources = []
    for text in ("# first", "# second"):
        write(ann, draft, "MyBot.py", text)
        played_try(ann, draft)
        sources.append(Version.objects.filter(bot__kind="draft").latest("pk").source)
    kept = Version.objects.get(public_id=submit(ann, draft).version).source
    (weights,) = Draft.objects.get().blobs
    assert kept == sources[1]

    prune_days_later(2)
    assert [stored(digest) for digest in (*sources, weights)] == [False, True, True]
    assert match_details.replay(ann, reads.latest_try(ann, draft).match_id)

    editor.discard_draft(ann, draft, reads.draft_state(ann, draft).revision)
    prune_days_later(2)
    assert [stored(digest) for digest in (kept, weights)] == [True, False]
    assert not Bot.objects.filter(kind="draft").exists()
