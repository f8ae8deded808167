import pytest
from playwright.sync_api import expect

from orchestrator.models import ApiToken, Match, Stage
from tests.factories import make_bot, make_competition, make_user

pytestmark = pytest.mark.integration


def test_without_javascript_a_double_click_and_a_reload_make_nothing_twice(site, new_page):
    olga = make_user("olga", is_organiser=True)
    make_competition([], organiser=olga, start=False)
    page = new_page(java_script_enabled=False)
    site.sign_in(page, olga)

    page.goto(f"{site.url}/c/cup/manage/stages/new/")
    page.get_by_role("button", name="Add").last.dblclick(delay=15)
    expect(page.get_by_role("link", name="Add a stage")).to_be_visible()
    page.goto(f"{site.url}/accounts/tokens/")
    page.get_by_label("What is it for?").fill("Laptop")
    page.get_by_role("button", name="Make the token").click()
    token = page.locator("#secret").text_content()
    page.reload()

    assert page.locator("#secret").text_content() == token
    assert (Stage.objects.count(), ApiToken.objects.count()) == (2, 1)


def test_going_back_and_pressing_play_again_starts_another_practice_match(site, page):
    bot = make_bot()
    site.sign_in(page, bot.owner)
    page.goto(f"{site.url}/bots/{bot.public_id}/practice/")
    send = """async () => {
        const form = document.querySelector("form.card[data-repeatable]");
        return (await fetch(form.action, { method: "POST", body: new FormData(form) })).url;
    }"""
    first = page.evaluate(send)
    assert page.evaluate(send) == first

    # Playwright turns off the cache that keeps a page whole for Back. This is how a page returns from it.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")

    assert page.evaluate(send) != first
    assert Match.objects.count() == 2
