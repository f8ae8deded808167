"""Downloading all of a stage's source, and its similarity report, through pages and the API."""

import csv
import io
import zipfile

import pytest
from django.core.files.storage import default_storage

from games.planet_wars.game import GAME
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bots, own_account, stages
from orchestrator.infra import storage
from orchestrator.models import AuditEntry, Bot, SourceJob, User, Version
from orchestrator.reads.downloads import zipped
from tests.factories import make_competition, make_ready, make_user, tick
from tests.support.api import Api
from tests.support.source_jobs import do_source_jobs

pytestmark = pytest.mark.django_db

PAGE = "/c/cup/manage/stages/1/"
CALL = "/competitions/cup/stages/1"
CODE = GAME.house_bots["greedy"].all_files()["MyBot.py"].replace(b":\n", b":  # <script>\n")
ALICES = zipped("alice", {"MyBot.py": CODE}).content


def upload(name, filename, content):
    bot = Bot.objects.get(name=name)
    bots.upload_version(viewer_of(bot.owner), bot.public_id, filename, content)
    make_ready()


@pytest.fixture
def olga(client):
    """Organises a stage that has yet to start, in which Bob has copied Alice."""
    organiser = make_user("olga", is_organiser=True)
    make_competition(organiser=organiser, start=False)
    upload("alice", "alice.zip", ALICES)
    upload("bob", "main.py", CODE.replace(b"game", b"state"))
    client.force_login(organiser)
    return organiser


def logged():
    return " ".join(AuditEntry.objects.values_list("summary", flat=True))


def test_the_download_holds_each_pinned_upload_as_it_came_and_names_one_that_is_lost(olga, client):
    stages.start_stage(SYSTEM, "cup")
    tick()
    upload("alice", "late.py", b"# after the start")
    default_storage.delete(storage.blob_name(Version.objects.get(bot__name="carol").source))
    assert f"{PAGE}sources.zip" in client.get(PAGE).text

    content = client.get(f"{PAGE}sources.zip").getvalue()

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert set(files) == {"alice/alice.zip", "bob/main.py", "sources.csv"}
    assert files["alice/alice.zip"] == ALICES
    rows = csv.DictReader(io.StringIO(files["sources.csv"].decode("utf-8-sig")))
    assert [(row["Author"], row["Version"], bool(row["Note"])) for row in rows] == [
        ("alice", "2", False),
        ("bob", "2", False),
        ("carol", "1", True),
    ]
    assert Api(olga).call("get", f"{CALL}/sources").getvalue() == content
    assert "Downloaded the source of every bot" in logged()


def test_an_organiser_asks_for_a_report_and_reads_a_pair_side_by_side(olga, client):
    for _ in range(2):
        page = client.post(f"{PAGE}similarity/", follow=True)
    assert "3 bots are waiting to be compared" in page.text
    assert SourceJob.objects.count() == 1
    do_source_jobs()

    page = client.get(f"{PAGE}similarity/")
    (pair,) = page.context["report"].pairs
    assert "a lead, not proof" in page.text
    assert "1 bot was not compared in full" in page.text
    assert "Read the code" not in logged()

    shown = client.get(f"{PAGE}similarity/pair/", {"id": pair.id}).text
    assert all(words in shown for words in ("a lead, not proof", "MyBot.py, lines", "main.py, lines", "&lt;script&gt;"))
    assert "Asked for a similarity report" in logged()
    assert "Read the code" in logged()


def test_a_report_says_when_it_is_outdated_and_another_replaces_it(olga):
    api = Api(olga)
    assert api.get(f"{CALL}/similarity")["report"] is None
    assert api.do("post", f"{CALL}/similarity")["report"]["state"] == "queued"
    do_source_jobs()
    upload("bob", "main.py", b"# his own")

    report = api.get(f"{CALL}/similarity")["report"]
    (pair,) = report["pairs"]
    assert report["is_outdated"]
    assert (pair["left"]["handle"], pair["right"]["version"], pair["right_share"]) == ("alice", 2, 1)
    assert api.get(f"{CALL}/similarity", pair=pair["id"])["passages"][0]["right"]["path"] == "main.py"

    api.do("post", f"{CALL}/similarity")
    do_source_jobs()
    again = api.get(f"{CALL}/similarity", pair=pair["id"])
    assert (again["report"]["is_outdated"], again["report"]["pairs"], again["passages"]) == (False, [], None)


def test_deleting_an_account_takes_its_source_out_of_reports_and_downloads(olga, client):
    client.post(f"{PAGE}similarity/")
    do_source_jobs()

    own_account.delete_account(viewer_of(User.objects.get(username="alice")), "correct horse")

    assert not SourceJob.objects.exists()
    with zipfile.ZipFile(io.BytesIO(client.get(f"{PAGE}sources.zip").getvalue())) as archive:
        assert len(archive.namelist()) == 3
