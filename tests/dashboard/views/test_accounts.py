import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from orchestrator.access import viewer_of
from orchestrator.commands import accounts, editor, membership
from orchestrator.models import Invitation, Team, User
from tests.factories import make_bot, make_competition, make_user
from tests.support.visits import signed_in, upload

pytestmark = pytest.mark.django_db

NEW = "a brand new phrase"


def sign_up(client, name, address="/accounts/signup/", **fields):
    return client.post(address, {"username": name, "password1": NEW, "password2": NEW, **fields})


def signs_in(name, password):
    return Client().post("/accounts/login/", {"login": name, "password": password}).status_code == 302


def reset_link(organiser, username):
    page = signed_in(organiser).post("/accounts/reset-link/", {"username": username})
    return re.search(r"/accounts/reset/[\w-]+/", page.text)[0] if page.status_code == 200 else None


def test_signing_up_needs_no_address_and_sends_no_mail(client, mailoutbox):
    sign_up(client, "Ada")

    assert client.get("/bots/").status_code == 200
    assert signs_in("ada", NEW)
    assert not viewer_of(User.objects.get()).may_organise
    assert mailoutbox == []


def test_a_name_that_differs_only_in_case_is_taken(client):
    make_user("ada")

    assert "already exists" in sign_up(client, "ADA").text


def test_the_first_organiser_link_works_once_and_spends_the_others():
    first, second = accounts.first_organiser_link(), accounts.first_organiser_link()

    sign_up(Client(), "olga", first)

    assert viewer_of(User.objects.get(username="olga")).is_admin
    assert [sign_up(Client(), "eve", link).status_code for link in (first, second)] == [404, 404]
    assert User.objects.count() == 1
    assert accounts.first_organiser_link() is None


def test_opening_the_first_organiser_link_does_not_spend_it():
    link, browser = accounts.first_organiser_link(), signed_in(make_user("olga"))

    browser.get(link)
    assert not User.objects.get().is_superuser
    browser.post(link)
    assert User.objects.get().is_superuser


def test_guessing_a_password_is_cut_short_for_that_account_only(client):
    make_user("ada"), make_user("bob")
    for _ in range(5):
        assert not signs_in("ada", "a guess")

    page = client.post("/accounts/login/", {"login": "ada", "password": "correct horse"})

    assert "Too many failed attempts" in page.text
    assert signs_in("bob", "correct horse")


def test_a_whole_class_can_sign_up_from_one_address():
    assert {sign_up(Client(), f"student{number}").status_code for number in range(30)} == {302}


def test_a_password_is_reset_by_mail_where_there_is_mail(client, settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    make_user("ada", email="ada@example.org")

    client.post("/accounts/password/reset/", {"email": "ADA@example.org"})
    link = re.search(f"{settings.SITE_URL}(\\S+/key/\\S+)", mailoutbox[0].body)[1]
    client.post(client.get(link).url, {"password1": NEW, "password2": NEW})

    assert signs_in("ada", NEW)
    assert "Ringside" in mailoutbox[0].subject


def test_without_mail_the_page_says_whom_to_ask(client):
    assert "Ask an organiser" in client.get("/accounts/password/reset/").text


def test_an_organisers_link_resets_a_password_once_and_ends_old_sessions(client):
    olga = make_user("olga", is_organiser=True)
    make_competition(organiser=olga, start=False)
    old_session, link = signed_in(User.objects.get(username="alice")), reset_link(olga, "alice")

    assert "too common" in client.post(link, {"password": "password", "again": "password"}).text
    client.post(link, {"password": NEW, "again": NEW})

    assert signs_in("alice", NEW)
    assert client.get(link).status_code == 404
    assert old_session.get("/bots/").status_code == 302


def test_a_reset_link_expires_and_is_replaced_by_a_newer_one(client):
    admin = make_user(is_superuser=True)
    make_user("ada")
    older, newer = reset_link(admin, "ada"), reset_link(admin, "ada")
    assert [client.get(link).status_code for link in (older, newer)] == [404, 200]

    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert client.get(newer).status_code == 404


def test_a_reset_link_opens_no_account_that_its_maker_has_no_say_over():
    olga, otto = make_user("olga", is_organiser=True), make_user("otto", is_organiser=True)
    make_competition(["alice", "bob"], organiser=olga, start=False)
    make_competition(["bob", "carol"], name="Other", organiser=otto, start=False)
    make_bot("secret", make_user("loner"))
    make_user("newcomer")
    membership.add_members(viewer_of(olga), "cup", "loner otto newcomer")

    names = ["alice", "bob", "carol", "loner", "otto", "newcomer"]
    assert [name for name in names if reset_link(olga, name)] == ["alice", "newcomer"]
    assert reset_link(User.objects.get(username="alice"), "newcomer") is None


@pytest.mark.parametrize("is_tried", [False, True])
def test_a_reset_link_opens_a_draft_only_if_it_is_for_its_makers_competition(is_tried):
    olga = make_user("olga", is_organiser=True)
    make_competition(organiser=olga, start=False)
    for name, competition in [("student", "cup"), ("loner", ""), ("owner", "cup")]:
        author = viewer_of(make_user(name))
        draft = editor.open_starter(author, "planet-wars", "python", competition)
        if is_tried:
            editor.try_draft(author, draft)
    make_bot("secret", User.objects.get(username="owner"))
    membership.add_members(viewer_of(olga), "cup", "student loner owner")

    assert [name for name in ("student", "loner", "owner") if reset_link(olga, name)] == ["student"]


def test_only_an_administrator_appoints_and_suspends():
    admin, ada = signed_in(make_user("root", is_superuser=True)), signed_in(make_user("ada"))
    assert ada.post("/accounts/people/", {"username": "ada", "role": "organiser"}).status_code == 403
    assert ada.get("/competitions/new/").status_code == 403

    admin.post("/accounts/people/", {"username": "ada", "role": "organiser"})
    assert ada.get("/competitions/new/").status_code == 200

    admin.post("/accounts/people/", {"username": "ada", "role": "suspended"})
    assert ada.get("/bots/").status_code == 302
    own = admin.post("/accounts/people/", {"username": "root", "role": "contestant"}, follow=True)
    assert "Ask another administrator" in own.text


def test_a_profile_is_saved():
    ada = make_user("ada")

    signed_in(ada).post("/accounts/profile/", {"organisation": " Uni <b> ", "country": "Norway"})

    ada.refresh_from_db()
    assert (ada.organisation, ada.country) == ("Uni <b>", "Norway")


@pytest.fixture
def team():
    """Ada and Bob, whose team owns one bot. Returns their browsers and the bot's address."""
    ada, bob = signed_in(make_user("ada")), signed_in(make_user("bob"))
    ada.post("/accounts/teams/", {"name": "Owls"})
    owls = Team.objects.get()
    bob.post("/accounts/teams/", {"code": f" {owls.join_code.upper()} "})
    return ada, bob, ada.post("/bots/new/", {"name": "hoot", "team": owls.public_id, "file": upload()}).url


def test_a_teammate_uploads_versions_and_reads_the_source(team):
    _, bob, bot = team

    bob.post(bot, {"file": upload(b"# by bob")})

    assert bob.get(f"{bot}versions/2/source/").content == b"# by bob"
    assert signed_in(make_user()).get(f"{bot}versions/2/source/").status_code == 404


@pytest.mark.parametrize("by", ["ada", "bob"])
def test_whoever_leaves_a_team_or_is_removed_loses_its_bots_and_its_code(team, by):
    ada, bob, bot = team
    owls = Team.objects.get()

    {"ada": ada, "bob": bob}[by].post(f"/accounts/teams/{owls.public_id}/remove/", {"username": "bob"})

    assert "bob" not in ada.get("/accounts/teams/").context["teams"][0].members
    assert bob.post(bot, {"file": upload()}).status_code == 403
    assert "No team has that code" in bob.post("/accounts/teams/", {"code": owls.join_code}).text


def test_an_author_who_is_removed_from_a_team_keeps_the_bot_that_they_made(team):
    ada, bob, adas_bot = team
    owls = Team.objects.get().public_id
    bobs_bot = bob.post("/bots/new/", {"name": "screech", "team": owls, "file": upload()}).url

    ada.post(f"/accounts/teams/{owls}/remove/", {"username": "bob"})

    assert [bob.get(f"{bot}settings/").status_code for bot in (adas_bot, bobs_bot)] == [403, 200]
    assert [ada.get(f"{bot}settings/").status_code for bot in (adas_bot, bobs_bot)] == [200, 403]


def test_a_member_can_neither_take_the_teams_bot_nor_remove_the_founder_to_get_it(team):
    ada, bob, bot = team

    taking = bob.post(f"{bot}settings/", {"name": "hoot", "team": ""})
    ousting = bob.post(f"/accounts/teams/{Team.objects.get().public_id}/remove/", {"username": "ada"})

    assert "Only the author of hoot or the founder of Owls" in taking.text
    assert "ada founded Owls" in ousting.text
    ada.post(f"{bot}settings/", {"name": "hoot", "team": "", "is_public": "on"})
    assert [browser.get(f"{bot}settings/").status_code for browser in (ada, bob)] == [200, 403]


def test_the_last_to_leave_a_team_keeps_its_bots(team):
    ada, bob, bot = team
    leave = f"/accounts/teams/{Team.objects.get().public_id}/remove/"

    ada.post(leave, {"username": "ada"})
    bob.post(leave, {"username": "bob"})

    assert not Team.objects.exists()
    assert [browser.get(f"{bot}settings/").status_code for browser in (ada, bob)] == [403, 200]


def test_a_bot_cannot_be_given_to_a_team_of_strangers(team):
    eve = signed_in(make_user("eve"))
    eve.post("/accounts/teams/", {"name": "Crows"})

    page = eve.post("/bots/new/", {"name": "gift", "team": Team.objects.get(name="Owls").public_id, "file": upload()})

    assert "Select a valid choice" in page.text
