"""Takes the README's picture from a site that `make run` has been playing for ten minutes or so.

    .venv/bin/python scripts/screenshot.py http://localhost:8000

It needs Chromium, and looks best with the Inter font installed.
"""

import base64
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

PICTURE = Path(__file__).parents[1] / "docs/screenshot.png"
HEIGHT = 700
# A short match is a rush, and leaves most of the board grey.
SEEK_IF_LONG = """() => {
    const clock = document.querySelector("replay-player:not([live])")?.player?.clock;
    if (!clock || clock.last < 110) return false;
    clock.seek(Math.round(clock.last * 0.55));
    return true;
}"""
TO_TOP_OF_SCREEN = "part => scrollBy(0, part.getBoundingClientRect().top - 14)"
FRAME = "<div style='display: inline-flex; gap: 20px'>{}</div>"
SCREEN = "<img style='border-radius: 16px; border: 1px solid #8886' src='data:image/png;base64,{}'>"


def projector(browser: Browser, site: str) -> bytes:
    page = browser.new_page(viewport={"width": 1280, "height": HEIGHT}, color_scheme="dark")
    page.goto(f"{site}/c/demo/present/")
    while not page.evaluate(SEEK_IF_LONG):
        page.get_by_role("button", name="Next replay").click()
        page.wait_for_timeout(1500)
    return page.screenshot()


def phone(browser: Browser, site: str) -> bytes:
    page = browser.new_page(viewport={"width": 390, "height": HEIGHT}, color_scheme="light", is_mobile=True)
    page.goto(site)
    page.locator("replay-player.player").wait_for()
    page.locator(".competition-card").last.evaluate(TO_TOP_OF_SCREEN)
    page.wait_for_function("[...document.images].every((image) => image.complete)")
    return page.screenshot()


def main(site: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        screens = [projector(browser, site), phone(browser, site)]
        page = browser.new_page(viewport={"width": 1800, "height": HEIGHT + 50})
        page.set_content(FRAME.format("".join(SCREEN.format(base64.b64encode(each).decode()) for each in screens)))
        page.locator("div").screenshot(path=PICTURE, omit_background=True)


if __name__ == "__main__":
    main(sys.argv[1].rstrip("/"))
