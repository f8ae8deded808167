"""The admin is for administrators, changes nothing and shows no secret."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse

from orchestrator import models
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.admin import site
from orchestrator.commands import accounts, rulings, strength, teams, tokens
from orchestrator.competitions.rulings import MatchFilter
from tests.factories import make_competition, make_user, play, tick

pytestmark = pytest.mark.django_db

SECRETS = [
    (models.User, "password"),
    (models.Team, "join_code"),
    (models.Competition, "join_code"),
    (models.Invitation, "secret_hash"),
    (models.ApiToken, "secret_hash"),
    (models.WorkerToken, "secret_hash"),
    (models.Stage, "seed"),
    (models.StrengthTest, "seed"),
    (models.Match, "seed"),
    (models.Attempt, "public_id"),
    (models.BuildAttempt, "public_id"),
    (Session, "session_key"),
]


@pytest.fixture
def administrator(client):
    client.force_login(make_user("root", is_superuser=True))
    return client


@pytest.fixture
def rows():
    """At least one of every model in the admin."""
    make_competition(["alice", "bob"], learning=True)
    alice = models.Bot.objects.get(name="alice")
    owner = viewer_of(alice.owner)
    play(models.Match.objects.filter(kind="stage").earliest("pk"), writes=[{"notes": b"learnt"}, {}])
    tick()
    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map2"), "A bad map.")
    teams.create_team(owner, "Owls")
    tokens.create_token(owner, "Laptop")
    strength.start_test(owner, alice.public_id, "house:rush")
    accounts.password_reset_link(SYSTEM, "alice")
    make_competition(["alice", "bob"], name="Other")
    models.GameBundle.objects.create(slug="own-game", digest="0" * 64)
    models.SetAside.objects.create(key="step", title="A step", error="It broke.", retry_at=alice.created_at)
    models.PartialRound.objects.create(round=models.Round.objects.first(), entries=[], maps=[], left=1)
    models.Rebuild.objects.create(version=alice.current)
    models.Stage.objects.update(seed=4_111_222_333_444_555)
    models.Match.objects.update(seed=3_111_222_333_444_555)


def address(model, page, *arguments):
    return reverse(f"admin:orchestrator_{model._meta.model_name}_{page}", args=arguments)


def test_no_page_of_any_model_shows_a_secret(administrator, rows):
    pages = ["/admin/", "/admin/orchestrator/"]
    for model in site._registry:
        assert model.objects.exists(), f"Give this test a {model.__name__}."
        pages += [address(model, "changelist"), address(model, "changelist") + "?q=alice"]
        pages += [address(model, "change", row.pk) for row in model.objects.all()]
        pages.append(address(model, "history", model.objects.earliest("pk").pk))
    answers = {page: administrator.get(page) for page in pages}
    shown = "".join(answer.text for answer in answers.values()).replace(",", "")

    assert [page for page, answer in answers.items() if answer.status_code != 200] == []
    assert "A bad map." in shown
    for model, field in SECRETS:
        values = [str(value) for value in model.objects.values_list(field, flat=True)]
        assert values, f"Give this test a {model.__name__}."
        assert [value for value in values if value in shown] == [], f"{model.__name__}.{field}"


def test_a_secret_cannot_be_guessed_by_searching_or_filtering(administrator, rows):
    for model, field in SECRETS:
        if not site.is_registered(model):
            continue
        row = model.objects.earliest("pk")
        secret = str(getattr(row, field))
        listing = address(model, "changelist")
        for query in ({field: secret}, {f"{field}__startswith": secret[0]}, {f"{field}__gt": "1"}):
            assert administrator.get(listing, query).status_code == 400, query
        assert administrator.get(address(model, "change", secret), {"_to_field": field}).status_code == 400
        found = administrator.get(listing, {"q": secret}).context["cl"].result_count
        assert found == administrator.get(listing, {"q": "no-such-secret"}).context["cl"].result_count

    for lookup in ("competition__join_code__startswith", "accepted__public_id__startswith", "stage__seed__gt"):
        assert administrator.get(address(models.Match, "changelist"), {lookup: "1"}).status_code == 400
    assert administrator.get(address(models.Stage, "changelist"), {"competition__join_code": "a"}).status_code == 400


def test_every_filter_that_a_page_offers_works(administrator, rows):
    links = []
    for model in site._registry:
        listing = address(model, "changelist")
        page = administrator.get(listing).context["cl"]
        links += [listing + choice["query_string"] for each in page.filter_specs for choice in each.choices(page)]

    assert any("competition__id__exact" in link for link in links)
    assert [link for link in links if administrator.get(link).status_code != 200] == []


def test_nothing_can_be_added_changed_or_deleted(administrator, rows):
    for model in site._registry:
        before = list(model.objects.order_by("pk").values())
        pk = before[0]["id"]
        for page in (address(model, "add"), address(model, "change", pk), address(model, "delete", pk)):
            assert administrator.post(page, {"post": "yes", "name": "Changed"}).status_code == 403, page
        action = {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
        administrator.post(address(model, "changelist"), action)
        assert list(model.objects.order_by("pk").values()) == before


def test_everyone_else_is_kept_out(rows):
    visitor = Client()
    organiser = Client()
    organiser.force_login(make_user(is_organiser=True, is_staff=True))
    pages = ["/admin/", "/admin/autocomplete/", "/admin/no-such/"]
    for model in site._registry:
        pages += [address(model, "changelist"), address(model, "change", model.objects.earliest("pk").pk)]

    for page in pages:
        assert visitor.get(page).headers["Location"] == f"/accounts/login/?next={page}"
        assert organiser.get(page).status_code == 403


def test_passwords_go_only_through_the_sites_own_pages(client):
    root = make_user("root", is_superuser=True, is_staff=True)

    answer = client.post("/admin/login/", {"username": "root", "password": "correct horse"}, follow=True)

    assert answer.redirect_chain[-1][0] == "/accounts/login/?next=/admin/"
    client.force_login(root)
    assert client.get("/admin/password_change/").headers["Location"] == reverse("account_change_password")


def test_other_apps_tables_are_not_in_it(administrator):
    for page in ("socialaccount/socialapp", "socialaccount/socialtoken", "account/emailaddress", "sessions/session"):
        assert administrator.get(f"/admin/{page}/").status_code == 404


def test_operations_links_to_it_for_administrators_only(administrator):
    organiser = Client()
    organiser.force_login(make_user(is_organiser=True))

    assert 'href="/admin/"' in administrator.get("/operations/").text
    assert 'href="/admin/"' not in organiser.get("/operations/").text


def test_its_pages_have_no_inline_code_for_the_content_security_policy_to_block(administrator):
    root = models.User.objects.get()

    for page in ("/admin/", address(models.User, "changelist"), address(models.User, "change", root.pk)):
        answer = administrator.get(page)
        assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
        assert re.findall(r"<style|\sstyle=|\son\w+=|<script(?![^>]*\ssrc=)", answer.text) == []
