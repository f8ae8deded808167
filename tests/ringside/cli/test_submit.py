"""What `submit` sends and says, against the site on this process's database. The test plays the worker."""

from pathlib import Path

import pytest

from orchestrator.access import SYSTEM
from orchestrator.commands.extensions import set_late_policy
from orchestrator.models import Entrant, User, Version
from ringside.remote import client, submitting
from tests.dashboard.test_versions_that_play import CRASH_ON_TURN_4
from tests.events import in_an_hour, two_hours_pass
from tests.factories import make_competition
from tests.orchestrator.bots.test_versions import try_out
from tests.support.api import token_of


@pytest.fixture
def submit(cli, site, monkeypatch):
    """Alice submits to `cup`. Keywords say how the trial game goes."""
    make_competition(start=False, deadline=in_an_hour())
    monkeypatch.setenv("RINGSIDE_SITE", site.url)
    monkeypatch.setenv("RINGSIDE_TOKEN", token_of(User.objects.get(username="alice")))
    Path("MyBot.py").write_text("print('go')")
    follow = submitting.follow

    def run(name, **trial):
        def follow_once_tried(*arguments):
            try_out(Version.objects.get(state="queued"), **trial)
            return follow(*arguments)

        monkeypatch.setattr(submitting, "follow", follow_once_tried)
        return cli("submit", "MyBot.py", "--name", name, "--competition", "cup")

    return run


@pytest.mark.parametrize(("site_has_one_call", "writes"), [(True, ["POST"]), (False, ["POST", "PUT"])])
def test_one_call_uploads_and_enters_unless_the_site_is_too_old(submit, monkeypatch, site_has_one_call, writes):
    call = client.Site.call
    methods = []

    def noting(site, method, *path, **options):
        methods.append(method)
        if method != "POST" or site_has_one_call:
            return call(site, method, *path, **options)
        del options["data"]["enter"]
        response = call(site, method, *path, **options)
        return type(response)(201, json={key: response.json()[key] for key in ("bot_id", "number", "url")})

    monkeypatch.setattr(client.Site, "call", noting)

    ended = submit("second")

    assert (ended.status, ended.out) == (0, "second version 1 is ready.\n")
    assert [method for method in methods if method != "GET"] == writes
    assert Entrant.objects.filter(bot__name="second")


def test_a_fault_in_the_trial_and_a_passed_deadline_each_say_which_version_plays(submit):
    faulty = submit("alice", **CRASH_ON_TURN_4)
    two_hours_pass()
    late = submit("alice")

    assert (faulty.status, "version 2 does not replace the last good version" in faulty.err) == (2, True)
    assert (late.status, "Version 1 is pinned for" in late.err) == (2, True)


def test_an_upload_in_the_late_window_is_told_its_penalty(submit):
    set_late_policy(SYSTEM, "cup", 1, days=2, penalty=10)
    in_time = submit("alice")
    two_hours_pass()
    late = submit("alice")

    assert "It is late" not in in_time.err
    assert (late.status, "costs 10% of the marks" in late.err) == (0, True)
