from datetime import timedelta

import pytest
from django.utils import timezone

from orchestrator.access import viewer_of
from orchestrator.commands import teams
from orchestrator.competitions.qualifying import CUT_RULE
from orchestrator.formats.bracket import SERIES_RULE
from orchestrator.formats.ladder import LADDER_RULE
from orchestrator.models import Bot, Competition, Entrant, Stage, Team, Version
from tests.events import add_stage, in_an_hour, two_hours_pass
from tests.factories import make_bot, make_competition, make_ready, make_user
from tests.support.visits import signed_in, upload, words

pytestmark = pytest.mark.django_db


def cup(**fields):
    make_competition(["alice", "bob"], start=False)
    Competition.objects.update(**fields)
    return Competition.objects.get()


def enters(browser, name, **fields):
    browser.post("/c/cup/enter/", {"name": name, "file": upload(), **fields})
    assert Bot.objects.filter(name=name).exists() == Entrant.objects.filter(bot__name=name).exists()
    return Entrant.objects.filter(bot__name=name).exists()


def test_one_form_uploads_and_enters_under_the_competitions_limits():
    cup(limits={"memory_mb": 1500})

    assert enters(signed_in(make_user()), "hoot")
    assert Version.objects.get(bot__name="hoot").limits == {"memory_mb": 1500}


def test_a_visitor_is_asked_to_sign_in_and_is_brought_back(client):
    cup()

    assert "/accounts/signup/?next=%2Fc%2Fcup%2Fenter%2F" in client.get("/c/cup/enter/").text
    assert not enters(client, "hoot")


def test_a_bot_is_entered_from_its_own_page_and_withdrawn():
    cup()
    bot = make_bot("hoot")
    browser, action = signed_in(bot.owner), f"/c/cup/enter/{bot.public_id}/"
    assert action in browser.get(f"/bots/{bot.public_id}/").text

    assert "Its latest working version will play" in words(browser.post(action, follow=True))
    assert action not in browser.get(f"/bots/{bot.public_id}/").text

    browser.post(f"/c/cup/withdraw/{bot.public_id}/")
    assert Entrant.objects.get(bot=bot).withdrawn_at


def test_nobody_enters_or_withdraws_a_rivals_bot():
    cup()
    rival, alice = signed_in(make_user()), Bot.objects.get(name="alice").public_id

    assert {rival.post(f"/c/cup/{action}/{alice}/").status_code for action in ("enter", "withdraw")} == {403}


def test_a_join_code_lets_someone_in_however_it_is_typed():
    code, browser = cup(registration="code").join_code, signed_in(make_user())
    assert not enters(browser, "early")
    assert "not the join code" in words(browser.post("/c/cup/join/", {"code": "wröng"}, follow=True))

    browser.post("/c/cup/join/", {"code": f" {code[:5].upper()} {code[5:]}\n"})

    assert enters(browser, "hoot")


def test_closed_registration_ignores_the_code():
    code, browser = cup(registration="closed").join_code, signed_in(make_user())

    assert "Registration is closed" in words(browser.post("/c/cup/join/", {"code": code}, follow=True))
    assert not enters(browser, "hoot")


def test_a_private_competition_does_not_exist_until_its_link_is_used(client):
    code, browser = cup(is_public=False).join_code, signed_in(make_user())
    for page in ("", "rules/", "enter/", "manage/", "join/", "join/?code=guess"):
        assert browser.get(f"/c/cup/{page}").status_code == 404
    assert browser.post("/c/cup/join/", {"code": "guess"}).status_code == 404
    assert "Cup" not in words(browser.get("/"))

    assert "You are invited to Cup" in words(client.get("/c/cup/join/", {"code": code}))
    browser.get("/c/cup/join/", {"code": code})
    assert browser.get("/c/cup/").status_code == 404
    browser.post("/c/cup/join/", {"code": code})

    assert "Cup" in words(browser.get("/"))
    assert enters(browser, "hoot")


def test_an_owners_limit_cannot_be_dodged_with_a_team():
    cup(bots_per_owner=1)
    alice = Bot.objects.get(name="alice")
    browser, team = signed_in(alice.owner), teams.create_team(viewer_of(alice.owner), "Owls")

    assert "alice has no place left" in words(browser.post("/c/cup/enter/", {"name": "second", "file": upload()}))
    assert not enters(browser, "shared", team=team)

    browser.post(f"/c/cup/withdraw/{alice.public_id}/")
    assert enters(browser, "shared", team=team)


def test_an_owners_limit_holds_when_a_bot_moves_to_a_team():
    cup(bots_per_owner=1)
    alice, bob = Bot.objects.get(name="alice"), Bot.objects.get(name="bob")
    team = teams.create_team(viewer_of(alice.owner), "Owls")
    teams.join_team(viewer_of(bob.owner), Team.objects.get().join_code)

    page = signed_in(bob.owner).post(f"/bots/{bob.public_id}/settings/", {"name": "bob", "team": team})

    assert "alice has no place left" in words(page)
    assert not Team.objects.get().bots.exists()


def test_entries_close_when_no_stage_is_left_to_play_in():
    make_competition()
    browser = signed_in(make_user())

    assert "Entries are closed" in words(browser.get("/c/cup/enter/"))
    assert not enters(browser, "late")


def test_after_the_deadline_the_owner_sees_which_version_is_pinned():
    cup()
    alice = Bot.objects.get(name="alice")
    browser, address = signed_in(alice.owner), f"/bots/{alice.public_id}/"
    browser.post(address, {"file": upload(b"# in time")})
    Stage.objects.update(deadline=timezone.now())
    browser.post(address, {"file": upload(b"# late")})
    digest = alice.versions.get(number=2).source[:12]

    assert f"Version 2 {digest} arrived in time and is being built" in words(browser.get("/c/cup/enter/"))
    make_ready()
    assert f"Version 2 {digest} is pinned" in words(browser.get("/c/cup/enter/"))
    assert not enters(browser, "late")
    assert "alice is pinned for Cup" in words(browser.post(f"{address}learning/", {"files": upload(b"# late")}))


def test_a_ladder_is_open_until_the_deadline_of_the_final_and_its_rules_are_stated(client):
    make_competition(format="ladder")
    add_stage(format="single-elimination", take=2, best_of=3, deadline=in_an_hour())
    browser = signed_in(make_user())
    assert enters(browser, "early")
    make_ready()

    two_hours_pass()

    assert not enters(browser, "late")
    assert "is pinned. Later uploads do not change that. It has to qualify first." in words(
        browser.get("/c/cup/enter/")
    )
    for rule in (LADDER_RULE, CUT_RULE, SERIES_RULE, "best of 3"):
        assert rule in words(client.get("/c/cup/rules/"))


def test_a_deadline_is_written_in_the_viewers_zone(client):
    cup()
    deadline = (timezone.now() + timedelta(days=2)).replace(hour=12, minute=0)
    Stage.objects.update(deadline=deadline)

    client.cookies["zone"] = "Asia/Tokyo"
    assert "21:00 JST" in words(client.get("/c/cup/rules/"))
    client.cookies["zone"] = "../../etc/passwd"
    assert "12:00 UTC" in words(client.get("/c/cup/enter/"))


def test_the_rules_come_from_the_real_settings_and_the_organisers_words(client):
    description = "# Prizes\n\n**Cake** <script>alert(1)</script> [x](javascript:alert(1)) ![y](http://example.org/y)"
    cup(description=description, limits={"memory_mb": 1500}, bots_per_owner=2, use_aliases=True, registration="code")
    Stage.objects.update(rounds=7, learning=True)

    page = client.get("/c/cup/rules/")

    for rule in ("1,500 MB resident", "Time a turn 1 s", "may enter 2 bots", "stable alias", "join code", "7 rounds"):
        assert rule in words(page)
    assert "<h2>Prizes</h2>\n<p><strong>Cake</strong> &lt;script&gt;" in page.text
    assert 'href="javascript' not in page.text
    assert 'src="http://example.org' not in page.text
