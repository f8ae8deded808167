"""The static site that is made in the background."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from dashboard.views import export as export_views
from orchestrator.competitions import exports
from orchestrator.models import Export
from ringside.stack import export_maker
from tests.factories import make_competition, make_user, play_all
from tests.support.api import Api
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db
PAGE = "/c/cup/manage/archive/site/"
CALL = "/competitions/cup/export"


@pytest.fixture
def olga():
    user = make_user("olga", is_organiser=True)
    make_competition(["alice", "bob"], organiser=user, rounds=1, maps=1)
    play_all()
    return user


def test_it_shows_its_progress_and_is_then_a_download_until_it_is_replaced(olga):
    browser = signed_in(olga)
    waiting = browser.post(PAGE, follow=True)
    export = exports.claim_next()
    browser.post(PAGE)
    exports.report(export, matches=6000, matches_done=1500, files=1600)
    running = words(browser.get(PAGE))

    export_maker.make(export)

    assert ("Waiting to begin" in words(waiting), waiting["Refresh"]) == (True, "3")
    assert "1,500 of 6,000 matches" in running
    archive = zipfile.ZipFile(io.BytesIO(browser.get("/c/cup/manage/archive/site.zip").getvalue()))
    assert b"alice" in archive.read("cup/index.html")
    assert Api(olga).get(CALL).items() >= {"state": "done", "matches_done": 1, "files": len(archive.namelist())}.items()
    assert Api(olga).do("post", CALL)["state"] == "queued"
    exports.prune()
    assert not default_storage.exists(exports.file_name(export))


def test_one_that_is_stopped_makes_no_file(olga):
    Api(olga).do("post", CALL)
    export = exports.claim_next()
    assert Api(olga).do("delete", CALL)["state"] == "none"

    export_maker.make(export)

    assert not default_storage.exists(exports.file_name(export))


def test_one_whose_maker_dies_is_taken_up_again_but_not_for_ever(olga):
    Api(olga).do("post", CALL)
    claims = []
    for _ in range(exports.MAX_TRIES):
        claims.append(exports.claim_next())
        assert exports.claim_next() is None
        Export.objects.update(changed_at=F("changed_at") - 2 * exports.SILENCE)

    assert not exports.report(claims[0])
    assert exports.claim_next() is None
    assert "It was cut off 3 times" in words(signed_in(olga).get(PAGE))


def test_the_direct_download_hands_a_large_competition_to_the_background(olga, monkeypatch):
    monkeypatch.setattr(export_views, "MAX_MATCHES", 0)

    assert "Waiting to begin" in words(signed_in(olga).post("/c/cup/manage/export/", follow=True))
