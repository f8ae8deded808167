"""Forms as a browser sends them, with the token of the page that showed them, and sent again."""

import html
import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from dashboard import submissions
from orchestrator.access import SYSTEM
from orchestrator.commands import accounts, stages
from orchestrator.models import (
    ApiToken,
    Bot,
    Competition,
    Invitation,
    Map,
    Match,
    Ruling,
    Stage,
    StrengthTest,
    Submission,
    Team,
    User,
    Version,
    WorkerToken,
)
from tests.events import add_stage
from tests.factories import make_competition, make_user, play_all
from tests.orchestrator.matches.test_races import at_once
from tests.support.visits import upload, words

MANAGE = "/c/cup/manage/"
STAGE = {"format": "round-robin", "rounds": 2}
PASSWORD = "correct horse battery"
SECRET = re.compile(r"ringside_\w{20,}|/accounts/reset/\w+/|--token=\w+")

# The page, where its form goes, what is typed, and what it makes one of.
FORMS = {
    "stage": (f"{MANAGE}stages/new/", "", STAGE, Stage),
    "competition": (
        "/competitions/new/?game=planet-wars",
        "",
        {"name": "Mug", "generated": 1, "registration": "open", **STAGE},
        Competition,
    ),
    "clone": (f"{MANAGE}archive/", f"{MANAGE}archive/clone/", {"name": "Mug"}, Competition),
    "import": ("/competitions/import/", "", {"name": "Mug", "file": b"winner,loser\nhawk,dove\n"}, Competition),
    "generated map": (f"{MANAGE}maps/", "", {"generated": 1}, Map),
    "ruling": (f"{MANAGE}rulings/new/?action=rerun&stage=1", "", {"reason": "Because."}, Ruling),
    "bot": ("/bots/new/", "", {"name": "new", "file": b"# new"}, Bot),
    "entry": ("/c/cup/enter/", "", {"name": "new", "file": b"# new"}, Bot),
    "version": ("/bots/alice/", "", {"file": b"# new"}, Version),
    "practice": ("/bots/alice/practice/", "", {"opponent": "self", "version": 1, "matches": 1}, Match),
    "strength test": (
        "/bots/alice/tests/",
        "",
        {"opponent": "house:rush", "version": 1, "elo1": 50, "max_games": 10},
        StrengthTest,
    ),
    "team": ("/accounts/teams/", "", {"name": "Owls"}, Team),
    "token": ("/accounts/tokens/", "", {"name": "Laptop"}, ApiToken),
    "worker token": ("/operations/", "", {"name": "Lab"}, WorkerToken),
    "reset link": (f"{MANAGE}people/", "/accounts/reset-link/", {"username": "bob"}, Invitation),
}


@pytest.fixture
def browser(db):
    """Alice's. She runs the site and Cup, whose first stage is over."""
    make_competition(["alice", "bob"], rounds=1)
    play_all()
    add_stage(rounds=1)
    User.objects.filter(username="alice").update(is_superuser=True)
    Bot.objects.filter(name="alice").update(public_id="alice")
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(User.objects.get(username="alice"))
    return browser


def form_on(browser, page, action, typed):
    """Opens the page. Returns a function that sends its form, on a connection of its own."""
    token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(page).text)[-1]
    cookies = browser.cookies.output(attrs=[], header="", sep=";")

    def send(**changes):
        fields = {name: upload(each) if isinstance(each, bytes) else each for name, each in (typed | changes).items()}
        connection = Client(enforce_csrf_checks=True)
        connection.cookies.load(cookies)
        referrer = {"Referer": f"http://testserver{page}"}
        return connection.post(action or page, fields | {"csrfmiddlewaretoken": token}, headers=referrer, follow=True)

    return send


def outcome(answer):
    """Where it led, and the secret that it showed."""
    assert answer.status_code == 200
    assert not re.search(r'class="(notice error|errorlist|error)"', answer.text), words(answer)
    return answer.redirect_chain, SECRET.findall(html.unescape(answer.text))


@pytest.mark.parametrize("name", FORMS)
def test_a_form_that_is_sent_twice_makes_one_thing_and_shows_it_both_times(browser, name):
    *form, model = FORMS[name]
    send = form_on(browser, *form)
    before = model.objects.count()

    first = outcome(send())

    assert outcome(send()) == first
    assert any(first)
    assert model.objects.count() == before + 1


@pytest.mark.django_db(transaction=True)
def test_of_requests_that_arrive_together_one_is_carried_out(browser):
    for name in ("stage", "version", "token", "reset link"):
        *form, model = FORMS[name]
        send = form_on(browser, *form)
        before = model.objects.count()

        first, *others = map(outcome, at_once(send, send, send))

        assert others == [first, first]
        assert model.objects.count() == before + 1


def test_a_form_that_is_changed_or_opened_afresh_is_a_new_one(browser):
    send = form_on(browser, *FORMS["version"][:3])

    send()
    send(file=b"# newer")
    form_on(browser, *FORMS["version"][:3])()

    assert Version.objects.filter(bot__name="alice").count() == 4


def test_a_double_click_does_not_remove_the_stage_that_moved_up(browser):
    add_stage(name="Final", rounds=1)
    send = form_on(browser, f"{MANAGE}stages/2/", f"{MANAGE}stages/2/remove/", {})

    assert "The stage is removed" in words(send())
    assert "sent twice, and was carried out once" in words(send())

    assert Stage.objects.last().name == "Final"


@pytest.mark.parametrize(("action", "is_private"), [("rerun", True), ("void", False)])
def test_the_form_of_a_ruling_says_who_will_read_its_reason(browser, action, is_private):
    told = words(browser.get(f"{MANAGE}rulings/new/?action={action}&stage=1"))

    assert ("for the organisers to see" in told) == is_private
    assert ("on the page of each match" in told) != is_private


def test_a_form_that_was_refused_can_be_tried_again(browser):
    stages.set_rounds(SYSTEM, "cup", 1, 2)
    send = form_on(browser, f"{MANAGE}archive/", f"{MANAGE}archive/set/", {"archived": "yes"})
    assert "still being played" in words(send())
    play_all()

    assert "The competition is archived" in words(send())


def test_a_form_whose_first_sending_was_cut_off_says_that_it_may_have_worked(browser, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_WAIT_SECONDS", 0)
    send = form_on(browser, *FORMS["stage"][:3])
    send()
    Submission.objects.update(location="")

    again = send()

    assert (again.status_code, Stage.objects.count()) == (409, 3)
    assert "Look at whether it took effect" in words(again)


def test_reloading_an_old_reset_link_neither_revives_it_nor_kills_the_new_one(browser, client):
    send = form_on(browser, *FORMS["reset link"][:3])
    _, (old,) = outcome(send())
    _, (new,) = outcome(form_on(browser, *FORMS["reset link"][:3])())

    assert "has been used or replaced" in words(send())
    assert [client.get(link).status_code for link in (old, new)] == [404, 200]


@pytest.mark.parametrize("name", ["token", "worker token"])
def test_reloading_does_not_show_a_revoked_token_as_new(browser, name):
    *form, model = FORMS[name]
    send = form_on(browser, *form)
    send()
    model.objects.update(revoked_at="2020-01-01T00:00Z")

    again = send()

    assert "has been revoked" in words(again)
    assert not SECRET.search(again.text)


@pytest.mark.django_db
def test_a_double_click_on_signing_up_or_a_new_password_says_that_it_worked():
    visitor = Client(enforce_csrf_checks=True)
    sign_up = form_on(
        visitor, "/accounts/signup/", "", {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    )
    link = accounts.password_reset_link(SYSTEM, make_user("bob").username)
    reset = form_on(visitor, link, "", {"password": PASSWORD, "again": PASSWORD})

    for send in (sign_up, reset):
        send()
        assert "That is done. Sign in to go on." in words(send())


@pytest.mark.django_db
def test_each_click_on_sign_in_signs_in():
    make_user("ada")
    send = form_on(Client(), "/accounts/login/", "", {"login": "ada", "password": "correct horse"})

    assert ["Sign out" in send().text for _ in range(2)] == [True, True]


@pytest.mark.parametrize("is_public", [True, False])
def test_a_form_sent_after_the_sign_in_expired_leads_through_signing_in_to_its_page(browser, is_public):
    Competition.objects.update(is_public=is_public)
    send = form_on(browser, f"{MANAGE}stages/2/", f"{MANAGE}stages/2/remove/", {})
    Session.objects.all().delete()

    answer = send()
    sign_in = form_on(Client(), answer.redirect_chain[-1][0], "", {"login": "alice", "password": "correct horse"})

    assert "You are not signed in, so nothing was changed" in words(answer)
    assert outcome(sign_in()) == ([(f"{MANAGE}stages/2/", 302)], [])
    assert Stage.objects.count() == 2


def test_opening_the_address_of_a_button_explains_itself(browser):
    answer = browser.get(f"{MANAGE}stages/2/remove/")

    assert (answer.status_code, answer["Allow"]) == (405, "POST")
    assert "This address only receives a form" in words(answer)
