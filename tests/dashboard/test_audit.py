"""The audit log. `test_rights.py` checks that no organiser's command is left out of it."""

import pytest

from orchestrator.access import viewer_of
from orchestrator.commands import competitions, entering, membership, rulings, setup
from orchestrator.errors import Invalid
from orchestrator.models import Bot
from tests.factories import make_competition, make_user
from tests.support.api import Api
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def olga():
    return make_user("olga", is_organiser=True)


def logged(user, path="/competitions/cup/audit", **query):
    return [(entry["actor"], entry["summary"]) for entry in Api(user).every(path, limit=3, **query)]


def test_it_holds_changes_rulings_reset_links_and_downloads_of_other_peoples_source(olga):
    make_competition(["alice", "bob"], organiser=olga)
    alice = Bot.objects.get(name="alice")
    browser = signed_in(olga)

    rulings.disqualify(viewer_of(olga), "cup", "bob", "<b>Copied</b>")
    link = browser.post("/accounts/reset-link/", {"username": "alice"}).context["link"]
    for person in (olga, alice.owner):
        Api(person).get(f"/bots/{alice.public_id}/versions/1/source")
    entering.withdraw_bot(viewer_of(alice.owner), "cup", alice.public_id)
    with pytest.raises(Invalid):
        membership.add_members(viewer_of(olga), "cup", "bob nobody")

    assert logged(olga) == [
        ("olga", "Downloaded the source of alice v1."),
        ("olga", "Made a password reset link for alice."),
        ("olga", "Disqualified bob. Reason: <b>Copied</b>"),
        ("olga", "Started Round robin."),
        ("olga", "Added the stage Round robin."),
        ("olga", "Added 2 maps."),
        ("olga", "Created Cup."),
    ]
    found = words(browser.get("/c/cup/manage/audit/", {"q": "copied"}))
    assert "<b>Copied</b>" in found
    assert "Created Cup" not in found
    assert link.split("/")[-2] not in browser.get("/c/cup/manage/audit/").text


def test_it_outlives_a_competition_and_only_an_administrator_sees_all_of_it(olga):
    competitions.create_competition(viewer_of(olga), "Cup", "planet-wars")
    setup.delete_competition(viewer_of(olga), "cup")
    competitions.create_competition(viewer_of(olga), "Cup", "planet-wars")

    assert logged(olga) == [("olga", "Created Cup.")]
    assert logged(make_user(is_superuser=True), "/audit", q="deleted") == [("olga", "Deleted Cup.")]
    assert Api(olga).status("/audit") == 403
