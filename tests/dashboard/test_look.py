"""Every page, in Chromium. The `page` fixture fails on console errors and foreign requests.

Running matches, a person's seat, the editor's result and the games' boards are checked by the tests that play them.
"""

import pytest
from django.test import Client
from playwright.sync_api import expect

from orchestrator.access import SYSTEM
from orchestrator.commands import accounts
from orchestrator.models import Competition, Draft, Match, Student, User
from orchestrator.reads.game_lists import game_lines
from tests.factories import make_user
from tests.seasons import random_games, store
from tests.support.accessibility import faults_of
from tests.support.tour import Tour, furnish, furnish_course, furnish_workbench, page_templates
from tests.support.visits import signed_in, upload

NAMES = ["W" * 60, "A bot whose author could not stop typing <blink>", "carol"]
UNLINKED = ["/accounts/logout/", "/accounts/email/", "/accounts/reauthenticate/", "/accounts/3rdparty/"]
UNLINKED_FOR_VISITORS = [
    "/accounts/inactive/",
    "/accounts/confirm-email/",
    "/accounts/password/reset/done/",
    "/accounts/password/reset/key/done/",
    "/accounts/password/reset/key/1-spent/",
    "/accounts/3rdparty/login/cancelled/",
]
LOADING = "replay-player:not(.player, [live]), map-preview:not(.player), #api:not(:has(.opblock))"


def faults_at(page, address):
    page.goto(address)
    expect(page.locator(LOADING)).to_have_count(0)
    faults = faults_of(page)
    if page.locator("blink").count():
        faults.append(f"{address}: a name became markup")
    return faults


def faults_in(page, site, response):
    """For a page that answers a form, or has an error's status."""
    page.route("**/answer", lambda route: route.fulfill(body=response.content, content_type="text/html"), times=1)
    return [f"{response.request['PATH_INFO']}: {fault}" for fault in faults_at(page, f"{site.url}/answer")]


def sent_to_people():
    return [
        accounts.password_reset_link(SYSTEM, "dora"),
        f"/invitations/{Student.objects.get(student_id='2').join_code}/",
        f"/c/cup/join/?code={Competition.objects.get(slug='cup').join_code}",
    ]


def reached_by_forms(client):
    roster = upload(b"id,name\n3,Finn\n,Nobody\n", "roster.csv")
    return [
        client.post("/c/cup/manage/course/roster/", {"file": roster}).url,
        f"/editor/{Draft.objects.get().public_id}/",
        f"/c/cup/manage/rulings/new/?action=void&match={Match.objects.filter(competition__slug='cup')[0].public_id}",
    ]


@pytest.mark.timeout(900)
def test_every_page_passes_axe_in_both_themes_fits_a_phone_and_keeps_to_this_host(site, page):
    tour = Tour()
    visitor = Client()
    faults = []
    for address in tour.follow_links(visitor, accounts.first_organiser_link()):
        faults += faults_at(page, site.url + address)

    host = furnish(NAMES, title="<blink>Mug")
    furnish_workbench(host)
    furnish_course(host)
    store(random_games(seats=3), slug="elsewhere", imported=True)
    client = signed_in(host)
    own = tour.follow_links(client, "/", *UNLINKED, *reached_by_forms(client))
    # One template shows every game's rules, but each family writes its own.
    rules = {line.family or line.slug: f"/games/{line.slug}/" for line in reversed(game_lines())}
    public = tour.follow_links(visitor, "/", *UNLINKED_FOR_VISITORS, *sent_to_people())
    for address in ["/", *public, *rules.values()]:
        faults += faults_at(page, site.url + address)
    site.sign_in(page, host)
    for address in own:
        faults += faults_at(page, site.url + address)
    answers = [
        client.post("/accounts/reset-link/", {"username": "dora"}),
        client.get("/c/nowhere/"),
        visitor.post("/accounts/signup/", {"username": "dora"}),
    ]
    for response in answers:
        tour.is_news(response)
        faults += faults_in(page, site, response)

    # The admin's look is Django's own, so it need only load without an error.
    for address in ("/admin/", "/admin/orchestrator/bot/", f"/admin/orchestrator/user/{User.objects.first().pk}/"):
        assert page.goto(site.url + address).ok

    faults += [f"The tour does not reach {name}. Lead it there." for name in sorted(page_templates() - tour.shown)]
    assert not faults, "\n".join(faults)


def test_the_account_menu_and_the_theme_work_by_keyboard(site, page):
    site.sign_in(page, make_user())
    page.goto(site.url)

    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Skip to the content"
    page.locator("[data-theme-toggle]").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    assert page.url.endswith("/accounts/profile/")
    assert page.locator("html").get_attribute("data-theme") == "dark"
