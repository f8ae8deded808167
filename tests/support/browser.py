"""Pages in the system's Chromium. A test fails if its pages logged an error or asked another host for anything."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "The browser tests need Chromium. Run scripts/install-test-packages."
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django would mistake for asynchronous code.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def browser_errors():
    """What went wrong so far. A test that causes an error on purpose checks this list and clears it."""
    return []


@pytest.fixture
def new_page(browser, browser_errors):
    """Each call is another person, with cookies of their own. It takes the options of Playwright's `new_context`."""
    contexts = []

    def note_message(message):
        if message.type == "error":
            browser_errors.append(f"{message.text} ({message.location['url']})")

    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname not in ("localhost", "127.0.0.1"):
            browser_errors.append(f"Asked another host for {request.url}")

    def open_page(**options):
        context = browser.new_context(**options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_message)
        context.on("weberror", lambda error: browser_errors.append(str(error.error)))
        context.on("request", note_request)
        return context.new_page()

    yield open_page
    seen = list(browser_errors)
    for context in contexts:
        context.close()
    assert seen == []


@pytest.fixture
def page(new_page):
    return new_page()


def create_account(page, name, button):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill("correct horse battery")
    page.get_by_label("Password (again)").fill("correct horse battery")
    page.get_by_role("button", name=button).click()
