"""A person at the board, on the whole stack with one slot."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import games
from tests.support.accessibility import assert_accessible
from tests.support.browser import create_account

SCAFFOLD = Path(games.__file__).parent / "folder/scaffold"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
SHOWN = "place => getComputedStyle(place, '::after').content"


def signed_up(running, page):
    page.goto(f"{running.url}/accounts/signup/")
    create_account(page, "ada", "Sign up")
    page.on("dialog", lambda dialog: dialog.accept())


def own_turn(page, turn=None):
    if turn is not None:
        expect(page.locator("replay-player")).to_have_attribute("data-turn", str(turn))
    expect(page.locator(".player-seat[data-own-turn]")).to_be_visible()


def square(page, name):
    return page.locator(f'.player-places [data-at="{ord(name[0]) - 97},{int(name[1]) - 1}"]')


def resigns(page):
    page.get_by_role("button", name="Resign").click()
    expect(page.locator("#result")).to_contain_text("ada resigned")
    expect(page.get_by_role("link", name="Download the replay")).to_be_visible()
    # The result that has just been fetched has the board's colours, which the player may have moved apart.
    for seat, hue in enumerate(page.locator("replay-player[data-seat-hues]").get_attribute("data-seat-hues").split()):
        expect(page.locator(f'#result [data-seat="{seat}"] .bot')).to_have_attribute("style", f"--hue: {hue};")


def test_chess_by_mouse_keyboard_and_finger_while_the_demo_plays_on(chess_runtime, launch, page, new_page):
    running = launch("up", "--demo", "--port", 0, "--slots", 1)
    signed_up(running, page)
    page.goto(running.url)
    page.get_by_role("button", name="Play Chess against a bot").click()
    own_turn(page, 0)
    running.has_played(running.count("match", state="done") + 2)

    square(page, "e2").click()
    assert_accessible(page)
    square(page, "e4").click()
    own_turn(page, 2)
    page.get_by_label("Type a move").fill("Ke5")
    page.keyboard.press("Enter")
    expect(page.locator(".player-status")).to_contain_text("not a legal move")
    page.reload()
    own_turn(page, 2)
    square(page, "b1").press("ArrowRight")
    expect(square(page, "d1")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    own_turn(page, 4)

    phone = new_page(storage_state=page.context.storage_state(), **PHONE)
    phone.goto(page.url)
    own_turn(phone, 4)
    assert phone.locator(".player-places button").first.bounding_box()["width"] > 40
    phone.locator(".player-places .start").first.tap()
    phone.locator(".player-places .target").first.tap()
    own_turn(page, 6)
    resigns(page)
    expect(page.locator(".player-turn")).to_have_text("Turn 6 of 6")


@pytest.mark.heavy
def test_a_visitor_on_a_phone_signs_up_and_plays_scrimmage_then_a_folder_game_until_it_is_left(launch, new_page):
    running = launch("up", "--port", 0, "--slots", 1, RINGSIDE_GAMES=str(SCAFFOLD), RINGSIDE_IDLE_SECONDS="20")
    page = new_page(**PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(running.url)
    page.get_by_role("navigation", name="Site").get_by_role("link", name="Games").tap()
    page.locator("#game-scrimmage").get_by_role("link", name="Play against a bot").tap()
    expect(page.get_by_text("You need an account to play against a bot")).to_be_visible()
    page.get_by_role("link", name="Create an account").tap()
    create_account(page, "ada", "Sign up")
    page.get_by_role("button", name="Start the game").tap()
    own_turn(page)
    page.get_by_role("link", name="Rules").tap()
    expect(page.get_by_role("region", name="Rules")).to_be_in_viewport()
    page.go_back()
    own_turn(page)
    before = page.locator("replay-player").get_attribute("data-turn")
    page.locator(".player-places .start").first.tap()
    risky = page.locator('.player-places .target[aria-label*="%"]').first
    assert risky.evaluate(SHOWN).strip('"') == re.search(r"\d+%", risky.get_attribute("aria-label"))[0]
    page.locator('.player-places .target[aria-label*="moves to"]:not([aria-label*="%"])').first.tap()
    expect(page.locator("replay-player")).not_to_have_attribute("data-turn", before)
    resigns(page)
    assert_accessible(page)

    page.goto(f"{running.url}/play/lowest-unique/")
    page.get_by_label("Players").select_option("2")
    page.get_by_role("button", name="Start the game").click()
    page.get_by_role("group", name="Your actions").get_by_role("button", name="9").click()
    own_turn(page, 1)
    assert_accessible(page)
    expect(page.locator("#result")).to_contain_text("ada left the game")
