import io
import zipfile

import pytest

from orchestrator.models import Bot, Competition, Match
from tests.factories import make_bot, make_competition, make_ready, make_user, play, play_all
from tests.support.api import Api

pytestmark = pytest.mark.django_db


def test_an_author_uploads_enters_rolls_back_and_withdraws():
    make_competition(start=False)
    api = Api(make_user("dora"))

    bot = api.upload("/bots", b"one", name="Dora's bot", game="planet-wars").json()["bot_id"]
    assert api.get(f"/bots/{bot}/versions/1")["state"] == "queued"
    assert api.upload(f"/bots/{bot}/versions", b"two").json()["number"] == 2
    make_ready()
    api.do("put", f"/competitions/cup/entries/{bot}")
    changed = api.do("patch", f"/bots/{bot}", current_version=1, is_public=False)

    assert (changed["name"], changed["current_version"], changed["competitions"]) == ("Dora's bot", 1, ["cup"])
    assert [version["number"] for version in api.every(f"/bots/{bot}/versions", limit=1)] == [2, 1]
    assert api.get(f"/bots/{bot}/versions/2/source") == b"two"
    assert [(own["bot_id"], own["entered"]) for own in api.get("/competitions/cup/entries")["bots"]] == [(bot, True)]
    api.do("delete", f"/competitions/cup/entries/{bot}")
    assert api.get(f"/bots/{bot}")["competitions"] == []


def test_a_change_that_is_partly_wrong_changes_nothing():
    bot = make_bot("alice")

    assert Api(bot.owner).status(f"/bots/{bot.public_id}", "patch", name="alicia", current_version=9) == 404
    assert Bot.objects.get().name == "alice"


def test_an_upload_past_its_competitions_limit_is_refused():
    make_competition(start=False)
    Competition.objects.update(limits={"upload_mb": 1})

    response = Api(make_user()).upload("/bots", b"#" * (2**20 + 1), name="big", game="planet-wars", competition="cup")

    assert response.status_code == 400
    assert "the upload limit is 1 MB" in response.json()["error"]["message"]


def test_a_stranger_gets_no_source_logs_or_learning_data_and_cannot_upload():
    make_competition(("alice", "bob"), learning=True)
    match = Match.objects.earliest("pk")
    play(match, seats=[{"log": "mine"}, {"log": "mine"}])
    bot, stranger = Bot.objects.get(name="alice"), Api(make_user())

    for path in ("versions/1", "versions/1/source", "learning", "learning/archive"):
        assert stranger.status(f"/bots/{bot.public_id}/{path}") == 404
    assert stranger.get(f"/bots/{bot.public_id}/versions")["items"] == []
    assert stranger.get(f"/matches/{match.public_id}/logs") == []
    assert stranger.upload(f"/bots/{bot.public_id}/versions").status_code == 403
    assert [(log["name"], log["text"]) for log in Api(bot.owner).get(f"/matches/{match.public_id}/logs")] == [
        ("alice", "mine")
    ]


def test_learning_data_can_be_supplied_listed_and_downloaded():
    make_competition(("alice", "bob"), learning=True)
    play(Match.objects.earliest("pk"), writes=[{"notes/a.txt": b"1"}] * 2)
    play_all()
    bot = Bot.objects.get(name="alice")
    api, path = Api(bot.owner), f"/bots/{bot.public_id}/learning"

    assert [history["competition"] for history in api.get(path)] == ["cup"]
    assert api.get(f"{path}/files", competition="cup", round=1)["files"] == []
    assert api.get(f"{path}/file", competition="cup", round=2, path="notes/a.txt") == b"1"
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"{path}/archive", competition="cup", round=2)))
    assert archive.namelist() == ["cup-round-2/notes/a.txt"]
    assert api.upload(f"{path}/starting-data", b"e4", "book.txt", "files").status_code == 204
    assert api.get(f"{path}/file", path="book.txt") == b"e4"
    api.do("delete", f"{path}/starting-data")
    assert api.get(f"{path}/files")["files"] == []


def test_paging_repeats_and_skips_nothing_when_a_bot_is_added_on_the_way():
    owner = make_user()
    for name in "abc":
        make_bot(name, owner)
    api = Api(owner)

    first = api.get("/bots", limit=2)
    make_bot("d", owner)
    rest = api.get("/bots", limit=2, cursor=first["cursor"])

    assert [bot["name"] for bot in first["items"] + rest["items"]] == ["c", "b", "a"]
    assert (first["more"], rest["more"]) == (True, False)


def test_only_working_public_bots_are_listed_for_visitors():
    make_bot("open")
    Bot.objects.filter(pk=make_bot("shy").pk).update(is_public=False)
    make_bot("building", ready=False)

    assert [bot["name"] for bot in Api().every("/bots", public=True)] == ["open"]
    assert Api().status("/bots") == 401
