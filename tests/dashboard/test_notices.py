"""Announcements, and the occasions on which people are told something."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from dashboard.export import site_files
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import builds, versions
from orchestrator.commands import bot_settings, embargo, membership, notices, teams
from orchestrator.models import Bot, Delivery, Extension, Match, Notice, Team, User
from orchestrator.notices import delivery, occasions
from tests import events
from tests.factories import make_competition, make_user, make_worker, play, tick
from tests.support.api import Api
from tests.support.visits import signed_in, words
from workers.contract import BuildReport

pytestmark = pytest.mark.django_db


def told():
    return sorted(Notice.objects.values_list("user__username", "title"))


def test_an_announcement_is_on_the_pages_and_among_the_notices_until_it_is_removed():
    olga = make_user("olga", is_organiser=True)
    make_competition(["alice"], organiser=olga, start=False)
    alice = signed_in(User.objects.get(username="alice"))

    signed_in(olga).post("/c/cup/manage/news/", {"text": "Room **12** <script>"})

    for page in (Client().get("/c/cup/rules/"), Client().get("/c/cup/news/"), alice.get("/accounts/notices/")):
        assert "Room <strong>12</strong> &lt;script&gt;" in page.text
    assert b"<strong>12</strong>" in dict(site_files(SYSTEM, "cup"))["news/index.html"]
    assert "1 new notice" in alice.get("/").text
    seen = Notice.objects.get().public_id
    second = Api(olga).do("post", "/competitions/cup/announcements", text="Room 13")["id"]
    assert "1 new notice" in alice.post("/accounts/notices/", {"through": seen}, follow=True).text
    Api(olga).do("delete", f"/competitions/cup/announcements/{second}")
    assert "Room 13" not in words(alice.get("/c/cup/")) + words(alice.get("/accounts/notices/"))


def test_a_failed_build_or_trial_is_told_to_the_whole_team():
    make_competition(["alice", "bob"], start=False)
    bot = Bot.objects.get(name="alice")
    teams.create_team(viewer_of(bot.owner), "Owls")
    team = Team.objects.get()
    teams.join_team(viewer_of(make_user("mate")), team.join_code)
    settings = {"name": "alice", "description": "", "is_public": True, "team": team.public_id}
    bot_settings.change_bot(viewer_of(bot.owner), bot.public_id, **settings)

    order = builds.claim(make_worker(), events.upload("alice", ready=False).public_id)
    builds.report(make_worker(), order.attempt, BuildReport(status="refused", error="Line 3 is wrong."), {})
    versions.settle_with_fault(events.upload("alice", ready=False), "It crashed on turn 9.")

    titles = ["alice v2 does not work", "alice v3 had a fault in its trial game"]
    assert told() == [(name, title) for name in ("alice", "mate") for title in titles]
    newest, oldest = Api(bot.owner).every("/me/notices", limit=1)
    assert (newest["text"], oldest["text"]) == ("It crashed on turn 9.", "Line 3 is wrong.")
    assert "Line 3 is wrong." in words(signed_in(bot.owner).get(oldest["path"]))


def test_nothing_is_told_of_hidden_rounds_until_their_release():
    make_competition(["alice", "bob"], rounds=3, hidden=True)
    events.add_stage(format="single-elimination", follows_on=True)
    notices.set_webhook(SYSTEM, "cup", "http://127.0.0.1:9/")
    for _ in range(3):
        match = Match.objects.filter(state="ready").earliest("pk")
        play(match, seats=[{"fault": "crash"} if seat.bot.name == "bob" else {} for seat in match.seats.all()])
    for _ in range(3):
        tick()

    def look():
        for _ in range(2):
            occasions.warn_of_crashes()
            occasions.post_milestones()
        return [delivery.body["type"] for delivery in Delivery.objects.exclude(due_at=None).order_by("pk")]

    assert (look(), told()) == (["test"], [])
    embargo.release_round(SYSTEM, "cup", 1)
    released = [(name, "Cup: results of Round robin are released") for name in ("alice", "bob")]
    assert (look(), told()) == (["test", "results.released"], released)
    embargo.lift_embargo(SYSTEM, "cup", 1)
    assert look()[2:] == ["results.released", "stage.finished", "stage.started"]
    assert told() == [*released, ("bob", "bob v1 keeps failing in Cup")]
    assert "3 of its 3 games" in Notice.objects.get(kind="crashes").text


def test_those_with_nothing_entered_are_warned_once_a_day_before_their_own_deadline():
    stage = make_competition(["alice"], start=False, deadline=events.in_an_hour())
    make_user("idle")
    extended = make_user("extended")
    membership.add_members(SYSTEM, "cup", "idle extended")
    extension = Extension.objects.create(stage=stage, until=timezone.now() + timedelta(hours=25))
    extension.people.add(extended)

    occasions.warn_of_deadlines()
    occasions.warn_of_deadlines()
    assert told() == [("idle", "You have no working bot in Cup")]

    events.two_hours_pass()
    Extension.objects.update(until=extension.until - 2 * events.HOUR)
    occasions.warn_of_deadlines()
    assert f"{extension.until - 2 * events.HOUR:%H:%M} UTC" in Notice.objects.get(user=extended).text


def test_someone_turns_mail_on_verifies_their_address_and_is_mailed(mail_server):
    make_competition([], start=False)
    browser = Client()
    password = dict.fromkeys(["password1", "password2"], "correct horse battery")
    browser.post("/accounts/signup/", {"username": "ada", "email": "ada@example.org", **password})
    membership.add_members(SYSTEM, "cup", "ada")

    assert "until you verify" in words(browser.post("/accounts/notices/mail/", {"wanted": "yes"}, follow=True))
    assert 'name="action_send"' in browser.get("/accounts/email/").text
    browser.post("/accounts/email/", {"email": "ada@example.org", "action_send": ""})
    browser.post(re.search(r"/accounts/confirm-email/\S+", mail_server.received[0].get_content())[0])
    notices.announce(SYSTEM, "cup", "Room 12")
    delivery.send_mails()

    assert "also mailed to ada@example.org" in words(browser.get("/accounts/notices/"))
    assert "Room 12" in mail_server.received[-1].get_content()
