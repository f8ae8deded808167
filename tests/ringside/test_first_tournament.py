"""From an empty data folder to a replay, as people do it: in Chromium, on `ringside up`."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import create_account

BOT = Path(__file__).parents[2] / "examples/spring-cup/bots/nearest.py"


def test_an_uploaded_bot_plays_a_tournament_that_a_spectator_follows_live(stack, new_page):
    organiser, author, spectator = new_page(), new_page(), new_page()
    cup = f"{stack.url}/c/spring-cup/"

    organiser.goto(stack.organiser_link)
    create_account(organiser, "organiser", "Become the organiser")
    organiser.get_by_role("link", name="New competition").click()
    organiser.get_by_label("Name", exact=True).fill("Spring Cup")
    organiser.get_by_role("spinbutton", name="Rounds").fill("3")
    organiser.get_by_role("checkbox", name="random").check()
    organiser.get_by_role("button", name="Create the competition").click()
    organiser.wait_for_url(f"{cup}manage/")

    author.goto(f"{cup}enter/")
    author.get_by_role("link", name="Create an account").click()
    create_account(author, "author", "Sign up")
    author.locator("input[type=file]").set_input_files(BOT)
    author.get_by_label("Bot name").fill("nearest")
    author.get_by_role("button", name="Upload and enter").click()
    expect(author.locator(".badge.good", has_text="Ready").first).to_be_visible()

    spectator.goto(cup)
    expect(spectator.locator("[data-socket]")).to_contain_text("Live updates")
    spectator.evaluate("window.neverReloaded = true")
    rows = spectator.locator("#standings tbody tr")
    expect(rows.filter(has_text="%")).to_have_count(0)

    expect(organiser.get_by_text("2 of 2")).to_be_visible()
    organiser.get_by_role("button", name="Start").click()

    expect(spectator.locator("#recent li")).to_have_count(3)
    expect(rows.first).to_contain_text("nearest")
    expect(rows.first).to_contain_text("100")
    expect(rows.last).to_contain_text("random")
    assert spectator.evaluate("window.neverReloaded")

    spectator.locator("#recent li a").first.click()
    player = spectator.locator("replay-player[data-turn]")
    first = int(player.get_attribute("data-turn"))
    if spectator.get_by_role("button", name="Play", exact=True).is_visible():
        spectator.get_by_role("button", name="Play", exact=True).click()
    spectator.wait_for_function("turn => document.querySelector('replay-player').dataset.turn > turn + 3", arg=first)
    assert "Traceback" not in stack.output
