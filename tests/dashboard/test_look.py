"""Every page that links lead to, in Chromium. The `page` fixture fails on console errors and foreign requests."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client

from tests.factories import make_user
from tests.support.tour import furnish, pages_reached
from tests.support.visits import signed_in

PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
NAMES = ["W" * 60, "A bot whose author could not stop typing <blink>", "carol"]
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def faults_of(page, address, theme):
    page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    page.set_viewport_size(DESK)
    page.goto(address)
    violations = Axe().run(page).response["violations"]
    faults = [
        f"{address} ({theme}): {violation['id']} at {violation['nodes'][0]['target']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]
    if page.locator("blink").count():
        faults.append(f"{address}: a name became markup")
    page.set_viewport_size(PHONE)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    if page.evaluate(SIDEWAYS) > 0:
        faults.append(f"{address}: wider than a phone")
    return faults


@pytest.mark.timeout(900)
def test_every_page_passes_axe_fits_a_phone_and_keeps_to_this_host(site, page):
    host = furnish(NAMES, title="<blink>Cup")
    private = pages_reached(signed_in(host))
    public = {name: address for name, address in pages_reached(Client()).items() if name not in private} | {"home": "/"}
    assert {"bot", "bot-snapshot", "manage-settings", "match", "account_signup"} <= {*private, *public}
    admin = {name: private.pop(name) for name in list(private) if private[name].startswith("/admin/")}

    faults = []
    for pages in (public, private):
        # The themes differ only in their tokens, so taking turns covers both at half the cost.
        for turn, name in enumerate(sorted(pages)):
            faults += faults_of(page, site.url + pages[name], ("light", "dark")[turn % 2])
        site.sign_in(page, host)

    # The admin's look is Django's own, so it need only load without an error.
    for address in sorted(admin.values())[:5]:
        assert page.goto(site.url + address).ok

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
