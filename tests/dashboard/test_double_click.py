import pytest
from playwright.sync_api import expect

from orchestrator.models import ApiToken, Stage
from tests.factories import make_competition, make_user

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
