"""What a course leaves in the audit log and sends to a webhook, and whom its forms offer."""

import pytest

from orchestrator.access import SYSTEM
from orchestrator.commands import grades, notices, own_account
from orchestrator.models import AuditEntry, Delivery
from orchestrator.reads.extensions import candidates
from tests.courses import actor, gauntlet, hours_pass, load, mark_by
from tests.factories import make_user, play_all
from tests.support.api import Api
from tests.support.visits import signed_in

pytestmark = pytest.mark.django_db
BEATS_RUSH = {"points": 10, "against": "house:rush", "score": 100}


def test_each_download_of_marks_or_links_is_logged_and_a_refused_one_is_not():
    olga = make_user("olga", is_organiser=True)
    gauntlet(["alice"], organiser=olga)
    load("id,name\n1,Zoe Zelkova\n")
    browser = signed_in(olga)
    browser.get("/c/cup/manage/course/marks/export.csv")
    mark_by(BEATS_RUSH)

    browser.get("/c/cup/manage/course/marks/export.csv", {"for": "canvas"})
    Api(olga).get("/competitions/cup/gradebook.csv")
    browser.get("/c/cup/manage/course/roster/invitations.csv")

    logged = AuditEntry.objects.filter(actor=olga, competition__slug="cup", summary__startswith="Downloaded")
    assert [entry.summary for entry in logged.order_by("pk")] == [
        "Downloaded everyone’s marks.",
        "Downloaded everyone’s marks.",
        "Downloaded invitation links: 1.",
    ]


def test_the_webhook_hears_once_that_marks_are_out_and_of_no_mark():
    gauntlet(["alice"])
    mark_by(BEATS_RUSH)
    hours_pass(2)
    play_all()
    notices.set_webhook(SYSTEM, "cup", "http://127.0.0.1:9/")

    for released in (True, False, True):
        grades.set_marks_released(SYSTEM, "cup", 1, released)

    event = Delivery.objects.get(body__type="marks.released").body
    assert (event["title"], event["text"]) == ("Cup: the marks for Gauntlet are out", "")
    assert event["url"].endswith("/c/cup/marks/")


def test_a_deleted_account_is_offered_no_extension():
    gauntlet(["alice", "bob"])

    own_account.delete_account(actor("bob"), "correct horse")

    assert candidates(SYSTEM, "cup").people == [("alice", "")]
