"""The editor in Chromium."""

import pytest
from playwright.sync_api import expect

from orchestrator.access import viewer_of
from orchestrator.commands import bot_settings, editor, teams
from orchestrator.models import DraftFile, Team
from tests.factories import make_bot, make_user
from tests.support.accessibility import assert_accessible
from tests.support.browser import create_account
from tests.support.source_jobs import do_source_jobs

PHONE = {"width": 390, "height": 844}


def type_at_top(page, text):
    page.locator("#code").click()
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text(text)


def test_a_newcomer_changes_a_starter_tries_it_and_submits_it(stack, page):
    page.goto(f"{stack.url}/games/planet-wars/")
    page.get_by_role("link", name="write a bot in the browser").click()
    page.locator("main").get_by_role("link", name="Create an account").click()
    create_account(page, "ann", "Sign up")
    page.get_by_role("button", name="Python").click()
    result = page.get_by_role("region", name="Result")
    expect(page.locator("#code .ace_keyword").first).to_be_visible()

    type_at_top(page, "\ndef broken(:\n")
    page.keyboard.press("Control+Enter")
    result.get_by_role("link", name="line 2").click()
    page.keyboard.press("Shift+End")
    page.keyboard.insert_text("import sys; print('<b>my', 'words', file=sys.stderr)")
    page.keyboard.press("Control+Enter")

    expect(result.get_by_role("group", name="Log of My bot")).to_contain_text("<b>my words")
    expect(result.locator("replay-player")).to_contain_text("Drawings")
    assert_accessible(page)
    assert stack.count("bot", kind="uploaded") == 0
    result.get_by_role("link", name="Its page").click()
    page.get_by_role("link", name="← My bot").click()

    page.get_by_role("button", name="Submit…").click()
    page.get_by_label("The bot’s name").fill("hoot")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_text("Version 1 plays")).to_be_visible()

    # Without its draft, the version must come back through the worker.
    page.get_by_role("button", name="Edit in the browser").click()
    expect(page.locator("#code")).to_contain_text("<b>my")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("More").click()
    page.get_by_role("button", name="Discard the draft").click()
    page.get_by_role("button", name="Edit in the browser").click()
    expect(page.locator("#code")).to_contain_text("<b>my")
    assert stack.count("sourcejob", state="done") == 1


@pytest.fixture
def shared(site):
    """The address of a draft, and the two teammates whose it is."""
    ann = make_user("ann")
    bob = make_user("bob")
    bot = make_bot("hoot", ann).public_id
    team = teams.create_team(viewer_of(ann), "Owls")
    teams.join_team(viewer_of(bob), Team.objects.get().join_code)
    bot_settings.change_bot(viewer_of(ann), bot, name="hoot", description="", is_public=True, team=team)
    draft = editor.open_version(viewer_of(ann), bot)
    do_source_jobs()
    return f"{site.url}/editor/{draft}/", ann, bob


def test_unsaved_text_survives_a_reload_and_a_teammates_change(site, shared, new_page, browser_errors):
    address, ann, bob = shared
    anns = new_page()
    bobs = new_page(viewport=PHONE)
    for page, user in ((anns, ann), (bobs, bob)):
        site.sign_in(page, user)
        page.goto(address)
        expect(page.locator("#code")).to_contain_text("# hoot")

    bobs.route("**/files/*", lambda route: route.abort())
    type_at_top(bobs, "# by Bob\n")
    expect(bobs.get_by_text("Your changes are kept in this tab")).to_be_visible()
    type_at_top(anns, "# by Ann\n")
    expect(anns.get_by_text("Saved", exact=True)).to_be_visible()
    bobs.once("dialog", lambda dialog: dialog.accept())
    bobs.reload()
    bobs.unroute("**/files/*")

    expect(bobs.get_by_text("ann changed MyBot.py")).to_be_visible()
    expect(bobs.locator("#code")).to_contain_text("# by Bob")
    assert bobs.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    bobs.get_by_role("button", name="Keep both").click()

    expect(bobs.locator("#code")).to_contain_text("# by Ann")
    texts = dict(DraftFile.objects.values_list("path", "text"))
    assert texts == {"MyBot.py": "# by Ann\n# hoot", "MyBot.py.mine": "# by Bob\n# hoot"}
    browser_errors[:] = [error for error in browser_errors if "ERR_FAILED" not in error]
